#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/layout.h"
#include "record/wall_time.h"

namespace cdrstore {

// What the store asks of any record.
struct RecordRules {
  std::string zone;
  std::string country_code;
  WallTime earliest = kEarliestTime;
  WallTime latest = kLatestTime;
  Month oldest_month;  // Earlier ones have expired.
  // If set, so have all others than these: for reading a file as it was read once before.
  std::optional<std::set<Month>> only_months;
};

// Where the keys are, counted from 0.
struct KeyColumns {
  size_t subscriber = 0;
  size_t time = 0;
  std::optional<size_t> clock;  // Set if `time` holds only the date.
  std::optional<size_t> type;

  // Nothing if `splitting` lacks a column that the layout names.
  static std::optional<KeyColumns> Find(const Layout& layout, const Splitting& splitting);
  // The fewest fields that hold them all.
  size_t Span() const;
};

// How the lines of one file are read: its layout, with what the start of the file adds.
struct FileFormat {
  const Layout* layout = nullptr;  // Never null once the format is known, but for an export.
  Splitting splitting;
  KeyColumns keys;
  std::string encoding;         // Of each line. Empty: UTF-8.
  bool exported = false;        // The lines are those of export_format.h.
  bool rejected_lines = false;  // The lines are those of reject_file.h.
  // Where no terminator shows a record's end: the numbers of fields that the first records have,
  // and by type the number on which they all agree (0 if they do not).
  std::set<size_t> usual_counts;
  std::map<std::string, size_t, std::less<>> usual_count_by_type;
};

}  // namespace cdrstore
