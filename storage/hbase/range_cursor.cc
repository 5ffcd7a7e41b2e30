#include "storage/hbase/range_cursor.h"

#include <algorithm>

namespace cdrstore::hbase {
namespace {

constexpr size_t kMaxPageRows = 4096;
constexpr size_t kMinPageRows = 16;
constexpr size_t kPageBytes = 1 << 20;

}  // namespace

RangeCursor::RangeCursor(const PinnedTables& tables, Month month, Scan scan,
                         std::optional<std::string> subscriber)
    : tables_(tables),
      keys_(tables.catalog().keys()),
      month_(month),
      scan_(std::move(scan)),
      subscriber_(std::move(subscriber)) {
  scan_.all_versions = true;
}

const Row* RangeCursor::Next() {
  while (next_ == rows_.size()) {
    rows_.clear();
    next_ = 0;
    if (!more_) return nullptr;
    ReadPage();
  }
  return &rows_[next_++];
}

void RangeCursor::RequestPage() {
  page_.Clear();
  Catalog& catalog = tables_.catalog();
  if (catalog.Has(month_)) {
    pending_ = catalog.client().BeginRead(catalog.TableOf(month_), scan_, page_);
  }
}

void RangeCursor::ReadPage() {
  if (!pending_) RequestPage();
  try {
    if (pending_) std::exchange(pending_, nullptr)->Finish();
  } catch (const Error& error) {
    // A table that expired meanwhile is missing, but not damaged.
    if (error.kind() == ErrorKind::kDamaged) tables_.CheckNotOvertaken(month_);
    throw;
  }
  tables_.CheckNotOvertaken(month_);
  const bool full = page_.rows() == scan_.limit;
  Decode(full ? PlanNextPage(page_.cells()) : page_.cells());
  more_ = full;
}

// The last keys of a page are read again with the next: a scan's start is inclusive, and keys that
// are in no useful order must be sorted together.
RangeCursor::Cells RangeCursor::PlanNextPage(Cells cells) {
  size_t bytes = 1;
  for (const ScanPage::Cell& cell : cells) bytes += cell.value.size();
  const size_t fitting = std::clamp(scan_.limit * kPageBytes / bytes, kMinPageRows, kMaxPageRows);
  const std::string_view last = keys_.OrderedPart(cells.back().key);
  for (; !cells.empty() && cells.back().key.starts_with(last);
       cells = cells.first(cells.size() - 1)) {
    scan_.range.start = cells.back().key;
  }
  scan_.limit = cells.empty() ? scan_.limit * 2 : std::min(scan_.limit * 4, fitting);
  return cells;
}

void RangeCursor::Decode(Cells cells) {
  parts_.resize(cells.size());
  rows_.reserve(cells.size());
  for (size_t i = 0; i < cells.size();) {
    const std::string_view shared = keys_.OrderedPart(cells[i].key);
    const size_t first = rows_.size();
    for (; i < cells.size() && cells[i].key.starts_with(shared); ++i) {
      if (cells[i].qualifier != kPayload) continue;
      KeyFormat::Parts& parts = parts_[i];
      keys_.Decode(cells[i].key, cells[i].value, parts);
      if (subscriber_ && parts.subscriber != *subscriber_) continue;
      rows_.push_back({parts.subscriber, parts.time, parts.type, cells[i].value,
                       static_cast<LoadId>(cells[i].version)});
    }
    std::sort(rows_.begin() + first, rows_.end(), [this](const Row& left, const Row& right) {
      return scan_.reversed ? std::is_gt(CompareRows(left, right))
                            : std::is_lt(CompareRows(left, right));
    });
  }
}

}  // namespace cdrstore::hbase
