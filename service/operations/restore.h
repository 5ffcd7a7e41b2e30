#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/progress.h"
#include "service/operations/replay.h"

namespace cdrstore {

struct Config;

struct RestoreOptions {
  bool replay = false;
  bool skip_missing = false;  // See Replay.
};

struct RestoreReport {
  int64_t backed_up_at = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  // Reject and audit files that got ".restored" appended, as other content has their name.
  std::vector<std::filesystem::path> renamed;
  ReplayReport replay;
};

// Makes a new store at storage.path from the backup in `folder`, checking every byte, and puts back
// the reject and audit files that are missing. The store appears whole or not at all, and one that
// exists is refused, unless it has never had a file. The caller holds the store's lock.
RestoreReport Restore(const Config& config, const std::filesystem::path& folder,
                      const RestoreOptions& options, const Progress& copying,
                      const Progress& replaying);

}  // namespace cdrstore
