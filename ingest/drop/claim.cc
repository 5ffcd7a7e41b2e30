#include "ingest/drop/claim.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "base/error.h"
#include "record/time_parser.h"

namespace cdrstore {
namespace {

constexpr const char* kClaimLockName = ".lock";

void RemoveEmptyFolders(const std::filesystem::path& folder) {
  for (const auto& entry : ListFolder(folder)) {
    if (std::error_code unknown; entry.is_directory(unknown) && !entry.is_symlink(unknown)) {
      RemoveEmptyFolders(entry.path());
    }
  }
  ::rmdir(folder.c_str());
}

}  // namespace

Claim::Claim(std::filesystem::path folder, File lock)
    : folder_(std::move(folder)), lock_(std::move(lock)) {}

Claim Claim::Create(const std::filesystem::path& drop, const std::string& zone) {
  // Another server may take the new folder for an abandoned one before it is locked.
  while (true) {
    const int64_t now = UnixNow();
    const std::string round =
        fmt::format("{}-{:08x}", FormatCompactTime(TimeParser(zone).FromUnix(now)).substr(8),
                    std::random_device()());
    const std::filesystem::path folder = drop / ClaimFolderFor(DayFolder(now, zone), round);
    if (::mkdir(folder.c_str(), 0700) != 0)
      throw SystemError("cannot create a folder in", drop.native());
    if (auto claim = TakeOver(folder)) return std::move(*claim);
  }
}

std::optional<Claim> Claim::TakeOver(const std::filesystem::path& folder) {
  auto lock = TryLockFile(folder / kClaimLockName);
  if (!lock) return std::nullopt;
  Claim claim(folder, std::move(*lock));
  claim.syncs_.Add(folder.parent_path());
  return claim;
}

bool Claim::Take(const std::string& name) {
  const std::filesystem::path from = folder_.parent_path() / name;
  const std::filesystem::path to = folder_ / name;
  syncs_.PrepareName(to);
  syncs_.Add(from.parent_path());
  if (::rename(from.c_str(), to.c_str()) == 0) return true;
  if (errno == ENOENT) return false;
  throw SystemError("cannot claim", from.native());
}

std::vector<std::string> Claim::Names() const { return ListFilesBelow(folder_); }

void Claim::Sync(const std::vector<std::string>& names) {
  syncs_.Add(folder_);
  for (const std::string& name : names) syncs_.Add(folder_ / name);
  syncs_.Sync();
}

bool Claim::RemoveIfEmpty() {
  if (!Names().empty()) return false;
  ::unlink((folder_ / kClaimLockName).c_str());
  // NFS keeps a name for a removed file until it is closed.
  lock_ = File();
  RemoveEmptyFolders(folder_);
  return true;
}

}  // namespace cdrstore
