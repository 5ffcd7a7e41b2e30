#include "service/operations/scratch_folder.h"

#include <sys/stat.h>

#include "base/error.h"
#include "config/config.h"
#include "storage/store.h"

namespace cdrstore {

ScratchFolder::ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {
  std::filesystem::remove_all(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void RequireOutsideOwnFolders(const Config& config, const std::filesystem::path& folder) {
  const auto spelled = [](const std::filesystem::path& path) {
    return (std::filesystem::weakly_canonical(path) / "").string();
  };
  for (const auto& [key, own] : {std::pair{"storage.path", config.storage.path},
                                 {"ingest.directory", config.ingest.directory},
                                 {"ingest.archive", config.ingest.archive},
                                 {"ingest.rejects", config.ingest.rejects}}) {
    if (spelled(folder).starts_with(spelled(own))) {
      throw Error(ErrorKind::kInvalid, "{} lies in {} ({}); choose a folder outside it",
                  folder.string(), key, own.string());
    }
  }
}

void RequireRoomForCopy(const Config& config, const std::filesystem::path& folder, uint64_t bytes) {
  const auto disk = [](const std::filesystem::path& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? status.st_dev : 0;
  };
  if (disk(folder) == disk(config.storage.path) ||
      disk(folder) == disk(config.serving.audit.directory)) {
    RequireFreeSpace(folder, config.storage.reserve_bytes + bytes);
  }
}

}  // namespace cdrstore
