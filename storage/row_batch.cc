#include "storage/row_batch.h"

#include <sys/mman.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstring>
#include <set>
#include <span>
#include <vector>

#include "base/error.h"

namespace cdrstore {
namespace {

// What precedes a row's subscriber, type and text in the arena.
struct RowHeader {
  LoadId load;
  WallTime time;
  uint32_t text_bytes;
  uint16_t subscriber_bytes;
  uint16_t type_bytes;
};

// Sorts nearly as the row does, without a look at the arena. From the top: 64 bits of
// SubscriberPrefix, 32 of seconds into the month, and 32 of the row's offset in the arena.
using SortKey = unsigned __int128;

// A key, and its share of the room that a growing vector keeps spare.
constexpr size_t kKeyBytesPerRow = 2 * sizeof(SortKey);
constexpr uint64_t kInexact = 1;

// Up to 15 trailing digits, last first, in four bits each. Marked kInexact if that is not the
// whole subscriber: rows with such a prefix in common need a full comparison.
uint64_t SubscriberPrefix(std::string_view subscriber) {
  uint64_t prefix = 0;
  int shift = 60;
  for (auto c = subscriber.rbegin(); c != subscriber.rend(); ++c, shift -= 4) {
    if (shift == 0) return prefix | kInexact;
    const auto byte = static_cast<unsigned char>(*c);
    if (byte < '0') return prefix | uint64_t{1} << shift | kInexact;
    if (byte > '9') return prefix | uint64_t{12} << shift | kInexact;
    prefix |= uint64_t{byte - '0' + 2U} << shift;
  }
  return prefix;
}

// What a key must share with its neighbour for their order to be open.
SortKey TieBits(SortKey key) { return (key >> 64 & kInexact) != 0 ? key >> 64 << 32 : key >> 32; }

Row ReadRow(const char* arena, SortKey key) {
  const char* at = arena + static_cast<uint32_t>(key);
  RowHeader header;
  std::memcpy(&header, at, sizeof header);
  const char* subscriber = at + sizeof header;
  const char* type = subscriber + header.subscriber_bytes;
  return {{subscriber, header.subscriber_bytes},
          header.time,
          {type, header.type_bytes},
          {type + header.type_bytes, header.text_bytes},
          header.load};
}

// Leaves the keys in CompareRows order, without the lines that a load repeats.
void SortKeys(const char* arena, std::vector<SortKey>& keys) {
  boost::sort::pdqsort_branchless(keys.begin(), keys.end(), std::less<>());
  const auto compare = [arena](SortKey left, SortKey right) {
    return CompareRows(ReadRow(arena, left), ReadRow(arena, right));
  };
  auto kept = keys.begin();
  for (auto first = keys.begin(); first != keys.end();) {
    auto last = first + 1;
    while (last != keys.end() && TieBits(*last) == TieBits(*first)) ++last;
    if (last - first == 1) {
      *kept++ = *first;
    } else {
      std::sort(first, last, [&](SortKey a, SortKey b) { return std::is_lt(compare(a, b)); });
      const auto end =
          std::unique(first, last, [&](SortKey a, SortKey b) { return std::is_eq(compare(a, b)); });
      while (first != end) *kept++ = *first++;
    }
    first = last;
  }
  keys.erase(kept, keys.end());
}

class BatchCursor final : public RowCursor {
 public:
  BatchCursor(const char* arena, std::span<const SortKey> keys) : arena_(arena), keys_(keys) {}

  const Row* Next() override {
    if (keys_.empty()) return nullptr;
    // Sorted rows lie all over an arena far larger than the caches.
    constexpr size_t kAhead = 8;
    if (keys_.size() > kAhead) {
      const char* coming = arena_ + static_cast<uint32_t>(keys_[kAhead]);
      for (int line = 0; line < 5; ++line) __builtin_prefetch(coming + 64 * line);
    }
    row_ = ReadRow(arena_, keys_.front());
    keys_ = keys_.subspan(1);
    return &row_;
  }

 private:
  const char* arena_;
  std::span<const SortKey> keys_;
  Row row_;
};

}  // namespace

struct RowBatch::Rows {
  char* arena = nullptr;
  size_t capacity = 0;
  size_t used = 0;
  size_t count = 0;
  std::map<Month, std::vector<SortKey>> keys;
  std::set<LoadId> discarded;

  // The month of the last row, which is nearly always that of the next.
  std::vector<SortKey>* month_keys = nullptr;
  WallTime month_first = 0;
  WallTime month_last = -1;
};

RowBatch::RowBatch(size_t capacity_bytes) : rows_(std::make_unique<Rows>()) {
  rows_->capacity = std::clamp<size_t>(capacity_bytes, 1 << 20, UINT32_MAX);
  void* arena = mmap(nullptr, rows_->capacity, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) throw SystemError("cannot reserve", "memory for loading");
  // A small load should not pay for clearing a huge page.
  constexpr size_t kSmallPages = 1 << 20;
  rows_->arena = static_cast<char*>(arena);
  madvise(rows_->arena + kSmallPages, rows_->capacity - kSmallPages, MADV_HUGEPAGE);
}

RowBatch::~RowBatch() { munmap(rows_->arena, rows_->capacity); }

bool RowBatch::Add(const Row& row) {
  Rows& rows = *rows_;
  const size_t size = sizeof(RowHeader) + row.subscriber.size() + row.type.size() + row.text.size();
  if (rows.used + size + (rows.count + 1) * kKeyBytesPerRow > rows.capacity) return false;

  if (row.time < rows.month_first || row.time > rows.month_last) {
    const Month month = Month::Of(row.time);
    rows.month_keys = &rows.keys[month];
    rows.month_first = month.First();
    rows.month_last = month.Last();
  }
  const auto second = static_cast<uint64_t>(row.time - rows.month_first);
  rows.month_keys->push_back(SortKey{SubscriberPrefix(row.subscriber)} << 64 | second << 32 |
                             rows.used);

  const RowHeader header{row.load, row.time, static_cast<uint32_t>(row.text.size()),
                         static_cast<uint16_t>(row.subscriber.size()),
                         static_cast<uint16_t>(row.type.size())};
  char* out = rows.arena + rows.used;
  std::memcpy(out, &header, sizeof header);
  out += sizeof header;
  for (const std::string_view part : {row.subscriber, row.type, row.text}) {
    out = std::copy(part.begin(), part.end(), out);
  }
  rows.used += size;
  ++rows.count;
  return true;
}

void RowBatch::Discard(LoadId load) { rows_->discarded.insert(load); }

void RowBatch::Clear() { *rows_ = {.arena = rows_->arena, .capacity = rows_->capacity}; }

bool RowBatch::empty() const { return rows_->count == 0; }

std::map<Month, std::unique_ptr<RowCursor>> RowBatch::Sort() {
  std::map<Month, std::unique_ptr<RowCursor>> cursors;
  for (auto& [month, keys] : rows_->keys) {
    if (!rows_->discarded.empty()) {
      std::erase_if(keys, [&](SortKey key) {
        return rows_->discarded.contains(ReadRow(rows_->arena, key).load);
      });
    }
    SortKeys(rows_->arena, keys);
    if (!keys.empty()) cursors[month] = std::make_unique<BatchCursor>(rows_->arena, keys);
  }
  return cursors;
}

}  // namespace cdrstore
