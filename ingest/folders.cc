#include "ingest/folders.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "ingest/load_source.h"
#include "record/time_parser.h"

namespace cdrstore {
namespace {

constexpr size_t kCopyBlockBytes = size_t{1} << 20;

bool SameContent(const std::filesystem::path& left, const std::filesystem::path& right) {
  const File files[] = {{left, O_RDONLY}, {right, O_RDONLY}};
  std::string blocks[2];
  do {
    for (const int side : {0, 1}) {
      blocks[side].resize(kCopyBlockBytes);
      blocks[side].resize(files[side].Read(blocks[side]));
    }
  } while (blocks[0] == blocks[1] && !blocks[0].empty());
  return blocks[0] == blocks[1];
}

bool CopyDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  const auto stamp = FileStamp::Of(from);
  const std::filesystem::path draft = to.parent_path() / ".copying";
  const File source(from, O_RDONLY);
  const File target(draft, O_WRONLY | O_CREAT | O_TRUNC);
  std::vector<char> block(std::min<uint64_t>(kCopyBlockBytes, source.Size() + 1));
  try {
    while (const size_t count = source.Read(block)) target.Write({block.data(), count});
    target.Sync();
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  if (FileStamp::Of(from) != stamp) {
    ::unlink(draft.c_str());
    return false;
  }
  if (::rename(draft.c_str(), to.c_str()) != 0) throw SystemError("cannot rename", draft.native());
  return true;
}

}  // namespace

std::string DayFolder(int64_t unix_seconds, const std::string& zone) {
  return FormatTime(TimeParser(zone).FromUnix(unix_seconds)).substr(0, 10);
}

std::string ClaimFolderFor(std::string_view day, std::string_view round) {
  return fmt::format("{}{}.{}", kClaimPrefix, day, round);
}

std::string DestinationOfClaim(std::string_view claim_folder) {
  std::string destination(claim_folder.substr(kClaimPrefix.size()));
  std::replace(destination.begin(), destination.end(), '.', '/');
  // Whatever somebody may have named a folder, it leads nowhere outside the archive.
  return destination.erase(0, destination.find_first_not_of('/'));
}

std::string RejectsName(const std::string& day, LoadId id, const std::string& file_name,
                        std::string_view suffix) {
  constexpr size_t kLongestName = 200;
  const std::string base = std::filesystem::path(file_name).filename();
  return fmt::format("{}/{}-{}.{}", day, id, base.size() <= kLongestName ? base : "file", suffix);
}

const std::filesystem::path& RootOf(const IngestSettings& settings, const LedgerEntry& entry) {
  return entry.state == LoadState::kRefused || entry.lines_only ? settings.rejects
                                                                : settings.archive;
}

std::vector<std::filesystem::directory_entry> ListFolder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    entries.push_back(*entry);
  }
  return entries;
}

std::vector<std::string> ListFilesBelow(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  const size_t prefix = (folder / "").native().size();
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    std::error_code gone;
    if (IsTemporaryName(entry->path().native())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(gone)) {
      names.push_back(entry->path().native().substr(prefix));
    }
  }
  errno = failure.value();
  if (failure) throw SystemError("cannot read all of", folder.native());
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<File> TryLockFile(const std::filesystem::path& path) {
  File file =
      File::Adopt(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600), path);
  if (!file.is_open() || ::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == ENOENT || errno == ESTALE || errno == EWOULDBLOCK) return std::nullopt;
    throw SystemError("cannot lock", path.native());
  }
  // The holder before may have removed it.
  struct stat status {};
  if (::fstat(file.descriptor(), &status) != 0 || status.st_nlink == 0) return std::nullopt;
  return file;
}

void PendingSyncs::PrepareName(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.parent_path();
  if (paths_.contains(folder) || ::access(folder.c_str(), F_OK) == 0) return Add(folder);
  PrepareName(folder);
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    throw SystemError("cannot create the folder", folder.native());
  }
  Add(folder);
}

void PendingSyncs::Sync() {
  // Past this many, one sync of their whole file system is quicker.
  constexpr size_t kMostSingleSyncs = 64;
  std::set<dev_t> synced_disks;
  for (const std::string& path : paths_) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || synced_disks.contains(status.st_dev) ||
        ::access(path.c_str(), R_OK) != 0) {
      continue;
    }
    const File file(path, O_RDONLY | O_NONBLOCK);
    if (paths_.size() <= kMostSingleSyncs) {
      file.Sync();
    } else if (::syncfs(file.descriptor()) == 0) {
      synced_disks.insert(status.st_dev);
    } else {
      throw SystemError("cannot sync the disk of", path);
    }
  }
  paths_.clear();
}

bool MoveFile(const std::filesystem::path& from, const std::filesystem::path& to,
              PendingSyncs& syncs) {
  syncs.PrepareName(to);
  if (::access(to.c_str(), F_OK) == 0) {
    // A move between disks was cut short after its copy.
    if (!SameContent(from, to)) {
      throw Error(ErrorKind::kFailed, "cannot move {} to {}: another file is there", from.native(),
                  to.native());
    }
  } else if (::rename(from.c_str(), to.c_str()) == 0) {
    return true;
  } else if (errno != EXDEV) {
    throw SystemError(fmt::format("cannot move {} to", from.native()), to.native());
  } else if (!CopyDurably(from, to)) {
    return false;
  }
  syncs.Sync();
  if (::unlink(from.c_str()) != 0) throw SystemError("cannot remove", from.native());
  return true;
}

}  // namespace cdrstore
