#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/progress.h"
#include "storage/store.h"

namespace cdrstore {

// Stored, less withdrawn, less overlap, must equal visible.
struct MonthBalance {
  Month month;
  uint64_t files = 0;      // Loaded ones with records in the month.
  uint64_t stored = 0;     // By the ledger, files that were since taken out included.
  uint64_t withdrawn = 0;  // By the ledger; withdrawn or replaced.
  uint64_t overlap = 0;    // Counted: each further loaded file that brought a record.
  uint64_t visible = 0;    // Counted.
  // Records that a file shares with the first one that brought them; at most kMostOverlaps pairs.
  std::map<std::pair<LoadId, LoadId>, uint64_t> overlaps;
  static constexpr size_t kMostOverlaps = 10000;
};

struct Verification {
  std::vector<MonthBalance> months;
  std::vector<std::string> faults;  // Damage, and differences from the ledger.
};

// Reads every record of one month or of all, as of one moment, and compares each file's count with
// the ledger. Progress is in records.
Verification Verify(Store& store, std::optional<Month> only, const Progress& progress);

}  // namespace cdrstore
