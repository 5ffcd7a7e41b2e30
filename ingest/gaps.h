#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "record/layout.h"
#include "storage/ledger.h"

namespace cdrstore {

// Sequence numbers that never came, between two files of one stream that did.
struct Gap {
  std::string layout;
  std::string stream;
  uint64_t first = 0;
  uint64_t last = 0;  // Below `first` if the numbers wrap within the gap.
  uint64_t missing = 0;
  std::string after;  // The names of the files on either side.
  std::string before;
  int64_t noticed_at = 0;  // Unix seconds.
};

// By layout, stream and position, among the files committed from `since` on. It matches every
// such name against the layouts, which takes about a second for a million.
std::vector<Gap> FindGaps(const Ledger& ledger, std::span<const Layout> layouts, int64_t since = 0);

}  // namespace cdrstore
