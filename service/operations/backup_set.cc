#include "service/operations/backup_set.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <set>

// The header's own code uses the vector instructions of the build, and keeps its state on the
// stack.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/serial.h"
#include "record/row.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifestMark = "cdrstore backup 1\n";
constexpr uint64_t kCopyBytes = 256 << 10;

// The hash of the first `bytes` of `source`, which also go to `copy` if there is one. Empty if the
// source is shorter.
std::string HashAndCopy(const File& source, uint64_t bytes, const File* copy,
                        const Progress& progress) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::vector<char> buffer(std::min(bytes, kCopyBytes));
  while (bytes > 0) {
    progress.ThrowIfStopped();
    const size_t wanted = std::min(bytes, kCopyBytes);
    if (source.Read({buffer.data(), wanted}) != wanted) return {};
    XXH3_128bits_update(&state, buffer.data(), wanted);
    if (copy != nullptr) copy->Write({buffer.data(), wanted});
    bytes -= wanted;
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool StaysInsideItsArea(const fs::path& path) {
  return path.is_relative() && !path.empty() && std::count(path.begin(), path.end(), "..") == 0;
}

}  // namespace

uint64_t BackupManifest::TotalBytes() const {
  uint64_t total = 0;
  for (const BackupFile& file : files) total += file.bytes;
  return total;
}

BackupSet::BackupSet(fs::path folder)
    : folder_(std::move(folder)), lock_(folder_, O_RDONLY | O_DIRECTORY) {
  // File systems that cannot lock a folder still take backups.
  if (flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(ErrorKind::kFailed, "another backup or restore is using {}", folder_.string());
  }
}

std::optional<BackupManifest> BackupSet::ReadManifest() const {
  const fs::path path = folder_ / "manifest";
  if (!fs::exists(path)) return std::nullopt;
  const std::string bytes = ReadFile(path);
  if (!bytes.starts_with(kManifestMark) || bytes.size() < kManifestMark.size() + sizeof(uint64_t)) {
    throw Error(ErrorKind::kDamaged, "{} is damaged, or was not written by this version",
                path.string());
  }
  ByteReader reader(std::string_view(bytes).substr(kManifestMark.size()));
  if (const uint64_t checksum = reader.Ordered(); checksum != Fingerprint(reader.rest())) {
    throw Error(ErrorKind::kDamaged, "{} is damaged: its checksum is wrong", path.string());
  }
  auto manifest = Deserialize<BackupManifest>(reader.rest());
  for (const BackupFile& file : manifest.files) {
    if (!StaysInsideItsArea(file.path) || !StaysInsideItsArea(file.hash) ||
        file.area > BackupArea::kAudit) {
      throw Error(ErrorKind::kDamaged, "{} names a file outside the store", path.string());
    }
  }
  return manifest;
}

void BackupSet::Complete(const BackupManifest& manifest) const {
  SyncDirectory(Object(""));
  const std::string body = Serialize(manifest);
  std::string bytes(kManifestMark);
  AppendOrdered(bytes, Fingerprint(body));
  WriteFileDurably(folder_ / "manifest", bytes + body);

  std::set<fs::path> needed;
  for (const BackupFile& file : manifest.files) needed.insert(Object(file.hash));
  for (const auto& object : fs::directory_iterator(Object(""))) {
    if (!needed.contains(object.path())) fs::remove(object);
  }
}

void BackupSet::Put(const File& source, BackupFile& file, size_t slot,
                    const Progress& progress) const {
  const fs::path partial = Object(fmt::format("{}.partial", slot));
  const File copy(partial, O_WRONLY | O_CREAT | O_TRUNC);
  file.hash = HashAndCopy(source, file.bytes, &copy, progress);
  if (file.hash.empty()) {
    throw Error(ErrorKind::kFailed, "{} shrank while it was copied; try again", source.name());
  }
  copy.Sync();
  // Makes the check read the disk, not the cache.
  posix_fadvise(copy.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  if (!IsStartOf(file, partial, progress)) {
    throw Error(ErrorKind::kDamaged, "{} does not read back as it was written; check that disk",
                partial.string());
  }
  // Nor should a backup push the store out of the cache.
  posix_fadvise(copy.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  fs::rename(partial, Object(file.hash));
}

bool BackupSet::Holds(const BackupFile& file, bool read_it, const Progress& progress) const {
  std::error_code missing;
  if (fs::file_size(Object(file.hash), missing) != file.bytes) return false;
  return !read_it || IsStartOf(file, Object(file.hash), progress);
}

bool BackupSet::IsStartOf(const BackupFile& file, const fs::path& path, const Progress& progress) {
  return HashAndCopy(File(path, O_RDONLY), file.bytes, nullptr, progress) == file.hash;
}

void BackupSet::Get(const BackupFile& file, const fs::path& target,
                    const Progress& progress) const {
  const File copy(target, O_WRONLY | O_CREAT | O_TRUNC);
  if (!Holds(file, /*read_it=*/false, progress) ||
      HashAndCopy(File(Object(file.hash), O_RDONLY), file.bytes, &copy, progress) != file.hash) {
    fs::remove(target);
    throw Error(ErrorKind::kDamaged, "the backup is damaged: {} (for {}) is missing or has changed",
                Object(file.hash).string(), file.path);
  }
  copy.Sync();
}

}  // namespace cdrstore
