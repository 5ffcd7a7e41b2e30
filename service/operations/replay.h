#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/progress.h"

namespace cdrstore {

struct Config;
class Store;

struct ReplayReport {
  uint64_t loads = 0;
  uint64_t removals = 0;
  int64_t last_change_at = 0;        // Unix seconds; 0 if there was nothing to replay.
  std::vector<std::string> skipped;  // The names of the files that were missing.
};

// Commits the journal's changes that `store` lacks, with their own numbers, ids and times, reading
// the records from the archive. A file that is needed and gone throws kFailed before anything is
// committed; with `skip_missing` it is entered as refused, so that it can be sent again.
//
// Files that the journal takes out again later are not read, so the store is right only at the end.
ReplayReport Replay(const Config& config, Store& store, bool skip_missing,
                    const Progress& progress);

}  // namespace cdrstore
