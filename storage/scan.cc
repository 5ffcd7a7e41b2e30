#include "storage/scan.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace cdrstore {
namespace {

// The rows that a query asks for, from one month's table after another.
class QueryCursor final : public RowCursor {
 public:
  QueryCursor(const Snapshot& snapshot, RecordQuery query)
      : tables_(*snapshot.tables), query_(std::move(query)) {
    SubscriberRange& range = query_.range;
    if (query_.after && Ascending()) range.from = std::max(range.from, query_.after->time);
    if (query_.after && !Ascending()) range.to = std::min(range.to, query_.after->time);
    if (range.from > range.to || range.subscriber.empty()) return;
    for (const Month month : snapshot.loads->months()) {
      if (month.Last() >= range.from && month.First() <= range.to) months_left_.push_back(month);
    }
    if (Ascending()) std::reverse(months_left_.begin(), months_left_.end());
  }

  const Row* Next() override {
    while (true) {
      while (const Row* row = month_rows_ ? month_rows_->Next() : nullptr) {
        if ((query_.type.empty() || row->type == query_.type) && IsPastResumePoint(*row)) {
          return row;
        }
      }
      month_rows_.reset();
      if (months_left_.empty()) return nullptr;
      month_rows_ = tables_.ScanSubscriber(months_left_.back(), query_.range);
      months_left_.pop_back();
    }
  }

 private:
  bool Ascending() const { return query_.range.order == Order::kOldestFirst; }

  bool IsPastResumePoint(const Row& row) const {
    if (!query_.after || row.time != query_.after->time) return true;
    const auto comparison =
        std::tuple(row.type, Fingerprint(row.text)) <=>
        std::tuple(std::string_view(query_.after->type), query_.after->fingerprint);
    return Ascending() ? std::is_gt(comparison) : std::is_lt(comparison);
  }

  const Tables& tables_;
  RecordQuery query_;
  std::vector<Month> months_left_;  // The next one last.
  std::unique_ptr<RowCursor> month_rows_;
};

}  // namespace

RecordCursor::RecordCursor(Snapshot snapshot, std::unique_ptr<RowCursor> rows)
    : snapshot_(std::move(snapshot)), rows_(std::move(rows)) {}

const Row* RecordCursor::NextVisible() {
  const Row* row = rows_->Next();
  while (row != nullptr && !snapshot_.loads->IsVisible(row->load)) row = rows_->Next();
  // Those who hold many finished cursors should not hold their buffers too.
  if (row == nullptr) rows_.reset();
  return row;
}

const Row* RecordCursor::Next() {
  if (!std::exchange(started_, true)) ahead_ = NextVisible();
  if (ahead_ == nullptr) return nullptr;
  current_.Assign(*ahead_);
  loads_.assign(1, ahead_->load);
  while ((ahead_ = NextVisible()) != nullptr && SameRecord(*ahead_, current_.row())) {
    const auto place = std::lower_bound(loads_.begin(), loads_.end(), ahead_->load);
    if (place != loads_.end() && *place == ahead_->load) continue;
    if (place == loads_.begin()) current_.Assign(*ahead_);
    loads_.insert(place, ahead_->load);
  }
  return &current_.row();
}

Position Position::Of(const Row& row) {
  return {row.time, std::string(row.type), Fingerprint(row.text)};
}

RecordCursor ScanRecords(const Snapshot& snapshot, RecordQuery query) {
  return {snapshot, std::make_unique<QueryCursor>(snapshot, std::move(query))};
}

std::vector<RecordCursor> ScanMonthRecords(const Snapshot& snapshot, Month month, size_t parts) {
  std::vector<RecordCursor> cursors;
  if (month < snapshot.loads->earliest_kept()) return cursors;
  for (auto& rows : snapshot.tables->ScanMonth(month, parts)) {
    cursors.emplace_back(snapshot, std::move(rows));
  }
  return cursors;
}

}  // namespace cdrstore
