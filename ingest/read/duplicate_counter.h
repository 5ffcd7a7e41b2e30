#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "record/wall_time.h"

namespace cdrstore {

// Stands for one line of a file: its XXH3-128, with the record's month in place of 19 of the bits.
struct LinePrint {
  uint64_t high = 0;
  uint64_t low = 0;

  static LinePrint Of(std::string_view line, Month month);
  Month month() const;
  bool operator==(const LinePrint&) const = default;
};

// Counts the lines that one file repeats. Past `capacity` prints it sorts them into parts of a
// temporary file, and later counts a part at a time. It needs about 48 bytes for each of
// `capacity`.
class DuplicateCounter {
 public:
  DuplicateCounter(size_t capacity, std::filesystem::path temporary_folder);

  void Add(std::span<const LinePrint> prints);
  // Call once, at the end.
  std::map<Month, uint64_t> CountByMonth();
  // After that: a hash of the set of lines.
  uint64_t set_hash() const { return set_hash_; }

 private:
  static constexpr size_t kParts = 256;
  // Where the parts of one spill start in the file, in prints, and where the last ends.
  using Spill = std::array<uint64_t, kParts + 1>;

  void WriteSpill();
  void RemoveDuplicates();

  size_t capacity_;
  std::filesystem::path temporary_folder_;
  std::vector<LinePrint> prints_;
  std::vector<uint32_t> slots_;
  File file_;
  std::vector<Spill> spills_;
  std::map<Month, uint64_t> duplicates_;
  uint64_t set_hash_ = 0;
};

}  // namespace cdrstore
