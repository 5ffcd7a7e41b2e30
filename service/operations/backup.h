#pragma once

#include <cstdint>
#include <filesystem>

#include "base/progress.h"

namespace cdrstore {

class Service;

struct BackupReport {
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t copied_files = 0;  // The rest were in the folder already.
  uint64_t copied_bytes = 0;
};

// Makes `folder` a backup of the store as it is now, with its rejects and audit trail. The backup
// that was there stays whole until this one is. Unless `quick`, the store's checksums are checked
// first, and so is every file that is kept from the earlier backup.
BackupReport BackUp(Service& service, const std::filesystem::path& folder, bool quick,
                    const Progress& progress);

}  // namespace cdrstore
