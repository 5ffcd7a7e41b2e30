#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "storage/store.h"

namespace cdrstore {

struct RegionShare {
  std::string start_key;
  std::string server;
  uint64_t records = 0;
};

struct RegionSurvey {
  std::vector<RegionShare> regions;  // In key order.
  uint64_t one_in = 1;               // Above 1, the counts are scaled up from such a sample.
  double bytes_per_record = 0;       // On disk, judged by compressing a few.
};

// Counts the visible records in each region of a month's table; the store must be on HBase. Thrift2
// tells no sizes, so this reads keys: all of them if `exact`, or else a sample of a large table.
RegionSurvey SurveyRegions(Store& store, Month month, bool exact, const Progress& progress);

}  // namespace cdrstore
