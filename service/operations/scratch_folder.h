#pragma once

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

}  // namespace cdrstore
