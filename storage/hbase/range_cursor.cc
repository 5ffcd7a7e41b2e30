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
    if (!more_) {
      // A caller may keep many finished cursors.
      page_ = std::vector<StoredRow>();
      parts_ = std::vector<KeyFormat::Parts>();
      rows_ = std::vector<Row>();
      next_ = 0;
      return nullptr;
    }
    ReadPage();
  }
  return &rows_[next_++];
}

void RangeCursor::RequestPage() {
  page_.clear();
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
  const bool full = page_.size() == scan_.limit;
  if (full) PlanNextPage();
  DecodePage();
  more_ = full;
}

// The last keys of a page are read again with the next: a scan's start is inclusive, and keys that
// are in no useful order must be sorted together.
void RangeCursor::PlanNextPage() {
  const std::string last(keys_.OrderedPart(page_.back().key));
  size_t bytes = 1;
  for (const StoredRow& row : page_) {
    for (const Cell& cell : row.cells) bytes += cell.value.size();
  }
  const size_t fitting = std::clamp(page_.size() * kPageBytes / bytes, kMinPageRows, kMaxPageRows);
  while (!page_.empty() && page_.back().key.starts_with(last)) {
    scan_.range.start = std::move(page_.back().key);
    page_.pop_back();
  }
  scan_.limit = page_.empty() ? scan_.limit * 2 : std::min(scan_.limit * 4, fitting);
}

void RangeCursor::DecodePage() {
  std::vector<Row> rows;
  rows.reserve(page_.size());
  parts_.resize(page_.size());
  std::string_view previous;
  size_t group = 0;
  const auto before = [this](const Row& left, const Row& right) {
    return scan_.reversed ? CompareRows(left, right) > 0 : CompareRows(left, right) < 0;
  };
  for (size_t i = 0; i < page_.size(); ++i) {
    const std::string_view part = keys_.OrderedPart(page_[i].key);
    if (std::exchange(previous, part) != part) group = rows.size();
    KeyFormat::Parts& parts = parts_[i];
    for (const Cell& cell : page_[i].cells) {
      if (cell.qualifier != kPayload) continue;
      keys_.Decode(page_[i].key, cell.value, parts);
      if (subscriber_ && parts.subscriber != *subscriber_) break;
      rows.push_back({parts.subscriber, parts.time, parts.type, cell.value,
                      static_cast<LoadId>(cell.version)});
    }
    if (rows.size() > group + 1) std::sort(rows.begin() + group, rows.end(), before);
  }
  rows_ = std::move(rows);
  next_ = 0;
}

}  // namespace cdrstore::hbase
