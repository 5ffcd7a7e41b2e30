#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/progress.h"

// A backup folder: `objects/` holds each file under the hash of its content, and `manifest` says
// which of them make up the backup. Replacing the manifest is what completes one.
namespace cdrstore {

// Fields may be appended to these types, never reordered or removed.
enum class BackupArea : uint8_t { kStore, kRejects, kAudit };

struct BackupFile {
  BackupArea area = BackupArea::kStore;
  std::string path;  // Below the area's folder.
  uint64_t bytes = 0;
  int64_t modified_nanoseconds = 0;
  std::string hash;  // XXH3-128, in hexadecimal.

  static auto Fields(auto& self) {
    return std::tie(self.area, self.path, self.bytes, self.modified_nanoseconds, self.hash);
  }
};

struct BackupManifest {
  std::string store_id;
  int64_t made_at = 0;
  std::vector<BackupFile> files;

  uint64_t TotalBytes() const;
  static auto Fields(auto& self) { return std::tie(self.store_id, self.made_at, self.files); }
};

// Holds a backup folder against other backups and restores. Thread-safe.
class BackupSet {
 public:
  // Throws kFailed if the folder is missing or in use.
  explicit BackupSet(std::filesystem::path folder);

  // Nothing if no backup was ever completed here. Throws kDamaged.
  std::optional<BackupManifest> ReadManifest() const;
  // Makes `manifest` the backup, and removes the objects that it does not need.
  void Complete(const BackupManifest& manifest) const;

  // Copies the first `file.bytes` of `source`, reads the copy back from the disk, and sets
  // `file.hash`. `slot` tells apart calls that run at once.
  void Put(const File& source, BackupFile& file, size_t slot, const Progress& progress) const;
  // Whether the object of `file` is there, and with `read_it` whether every byte is right.
  bool Holds(const BackupFile& file, bool read_it, const Progress& progress) const;
  // Writes `file` to the new path `target`, durably. Throws kDamaged on any difference.
  void Get(const BackupFile& file, const std::filesystem::path& target,
           const Progress& progress) const;
  // Whether `path` starts with the content of `file`.
  static bool IsStartOf(const BackupFile& file, const std::filesystem::path& path,
                        const Progress& progress);

  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path Object(const std::string& name) const { return folder_ / "objects" / name; }

  std::filesystem::path folder_;
  File lock_;
};

}  // namespace cdrstore
