#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "record/wall_time.h"

namespace cdrstore {

inline constexpr size_t kMaxSubscriberBytes = 32;
inline constexpr size_t kMaxTypeBytes = 16;
inline constexpr size_t kMaxRecordBytes = 64 * 1024;

// One attempt to load one file, and the id of its ledger entry. Starts at 1; never reused.
using LoadId = uint64_t;

// A record as one load brought it. It owns no bytes.
struct Row {
  std::string_view subscriber;  // Normalised, not reversed; never empty, and holds no NUL.
  WallTime time = 0;
  std::string_view type;
  std::string_view text;  // UTF-8, without its line end.
  LoadId load = 0;
};

// A Row that owns its bytes.
class OwnedRow {
 public:
  OwnedRow() = default;
  explicit OwnedRow(const Row& row) { Assign(row); }
  OwnedRow(const OwnedRow& other) { Assign(other.row_); }
  OwnedRow& operator=(const OwnedRow& other);

  void Assign(const Row& row);
  const Row& row() const { return row_; }

 private:
  std::string bytes_;
  Row row_;
};

enum class Order { kOldestFirst, kNewestFirst };

// XXH3-64 of a record's text. It orders the records of one subscriber, second and type.
uint64_t Fingerprint(std::string_view text);

// Compares subscribers as their reversed bytes would.
std::strong_ordering CompareReversed(std::string_view left, std::string_view right);

// Row-key order: reversed subscriber, time, type, fingerprint; then text and load.
std::strong_ordering CompareRows(const Row& left, const Row& right);

// Whether two rows are one record, whichever loads brought them.
inline bool SameRecord(const Row& left, const Row& right) {
  return left.time == right.time && left.subscriber == right.subscriber &&
         left.type == right.type && left.text == right.text;
}

}  // namespace cdrstore
