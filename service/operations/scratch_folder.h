#pragma once

#include <cstdint>
#include <filesystem>

namespace cdrstore {

struct Config;

// A path for work in progress. Whatever is there is removed now, and again on destruction.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::filesystem::path path);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Throws kInvalid if `folder` is, or lies in, one whose files cdrstore loads, moves or removes.
void RequireOutsideOwnFolders(const Config& config, const std::filesystem::path& folder);

// Throws kUnavailable if `bytes` more in `folder` would eat into the reserve on the disk of the
// store or of the audit trail.
void RequireRoomForCopy(const Config& config, const std::filesystem::path& folder, uint64_t bytes);

}  // namespace cdrstore
