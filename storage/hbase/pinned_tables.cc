#include "storage/hbase/pinned_tables.h"

#include <algorithm>

#include "base/error.h"
#include "storage/hbase/range_cursor.h"

namespace cdrstore::hbase {
namespace {

// Holds most subscribers' month, and is not much to waste on a short page.
constexpr size_t kFirstPageRows = 512;
constexpr size_t kLeastFirstPageRows = 32;

}  // namespace

std::unique_ptr<RowCursor> PinnedTables::ScanSubscriber(Month month,
                                                        const SubscriberRange& range) const {
  SubscriberRange clipped = range;
  clipped.from = std::max(range.from, month.First());
  clipped.to = std::min(range.to, month.Last());
  std::vector<std::unique_ptr<RowCursor>> cursors;
  if (clipped.from > clipped.to) return MergeCursors(std::move(cursors), range.order);

  std::vector<KeyRange> buckets = catalog_.keys().RangesOf(clipped);
  for (KeyRange& keys : buckets) {
    Scan scan{.range = std::move(keys),
              .reversed = range.order == Order::kNewestFirst,
              .limit = std::max(kFirstPageRows / buckets.size(), kLeastFirstPageRows)};
    if (scan.reversed) std::swap(scan.range.start, scan.range.stop);
    auto cursor = std::make_unique<RangeCursor>(*this, month, std::move(scan), range.subscriber);
    if (buckets.size() == 1) return cursor;
    cursor->RequestPage();  // The buckets are read side by side.
    cursors.push_back(std::move(cursor));
  }
  return MergeCursors(std::move(cursors), range.order);
}

std::vector<std::unique_ptr<RowCursor>> PinnedTables::ScanMonth(Month month, size_t parts) const {
  parts = std::max<size_t>(parts, 1);
  std::vector<std::unique_ptr<RowCursor>> cursors;
  for (size_t part = 0; part < parts; ++part) {
    Scan scan{.range = catalog_.keys().Slice(part, parts), .limit = kFirstPageRows, .bulk = true};
    cursors.push_back(std::make_unique<RangeCursor>(*this, month, std::move(scan), std::nullopt));
  }
  return cursors;
}

std::vector<MonthUsage> PinnedTables::Usage() const {
  std::vector<MonthUsage> usage;
  for (const Month month : catalog_.Months()) usage.push_back({.month = month});
  return usage;
}

void PinnedTables::CheckNotOvertaken(Month month) const {
  if (current_at_ && std::chrono::steady_clock::now() < *current_at_ + kNotice) return;
  if (catalog_.AnnouncedRemoval(month) > *change_number_) {
    throw Error(ErrorKind::kUnavailable,
                "records of {} were withdrawn or expired, and cleaned up, during this scan; run it "
                "again, or raise storage.hbase.cleanup_delay",
                month.TableName());
  }
}

}  // namespace cdrstore::hbase
