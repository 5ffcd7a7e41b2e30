#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/progress.h"
#include "service/totals.h"

namespace cdrstore {

class Service;

enum class TimeStep { kNone, kMonth, kDay, kHour };

struct StatisticsRequest {
  WallTime from = kEarliestTime;  // Inclusive.
  WallTime to = kLatestTime;      // Inclusive.
  std::string type;               // Empty: all types.
  TimeStep step = TimeStep::kDay;
  bool by_type = false;
  bool with_measures = true;
  // Unix seconds. Leaves out the records that only later files brought.
  std::optional<int64_t> loaded_before;
  size_t threads = 1;
};

struct StatisticsGroup {
  WallTime start = 0;  // Of the month, day or hour; 0 without a step.
  std::string type;    // Empty unless by type.

  auto operator<=>(const StatisticsGroup&) const = default;
};

struct Statistics {
  static constexpr size_t kMaxGroups = 250'000;

  std::map<StatisticsGroup, Total> groups;
  // Files of the period that were loaded at `loaded_before` and have been taken out since. Their
  // records are gone, so the figures are lower than they were then.
  uint64_t files_removed_since = 0;
};

// Reads every record of the period from one snapshot. Throws kOverLimit past kMaxGroups.
Statistics ComputeStatistics(Service& service, const StatisticsRequest& request,
                             const Progress& progress);

}  // namespace cdrstore
