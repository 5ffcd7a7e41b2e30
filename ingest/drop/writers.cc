#include "ingest/drop/writers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/file.h"
#include "ingest/folders.h"
#include "record/subscriber.h"

namespace cdrstore {
namespace {

// On network file systems a lease says nothing of other machines, or is never granted.
bool IsOnLocalDisk(const File& file) {
  constexpr uint32_t kZfsMagic = 0x2fc12fc1;
  constexpr uint32_t kLocal[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC,
                                 TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                 kZfsMagic};
  struct statfs disk {};
  return ::fstatfs(file.descriptor(), &disk) == 0 &&
         std::count(std::begin(kLocal), std::end(kLocal), static_cast<uint32_t>(disk.f_type)) > 0;
}

std::set<std::pair<dev_t, ino_t>> ListFilesOpenForWriting() {
  std::set<std::pair<dev_t, ino_t>> files;
  for (const auto& process : ListFolder("/proc")) {
    if (!IsDigits(process.path().filename().native())) continue;
    for (const auto& descriptor : ListFolder(process.path() / "fd")) {
      // The link's own mode shows how the descriptor was opened.
      struct stat status {};
      const char* link = descriptor.path().c_str();
      if (::lstat(link, &status) == 0 && (status.st_mode & S_IWUSR) != 0 &&
          ::stat(link, &status) == 0 && S_ISREG(status.st_mode)) {
        files.emplace(status.st_dev, status.st_ino);
      }
    }
  }
  return files;
}

}  // namespace

Writers AskForWriters(const std::filesystem::path& path) {
  const File file = File::Adopt(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path);
  if (!file.is_open() || !IsOnLocalDisk(file)) return Writers::kUnknown;
  // A writer that comes during the lease would otherwise end this process with SIGIO.
  if (::fcntl(file.descriptor(), F_SETSIG, SIGURG) != 0) return Writers::kUnknown;
  if (::fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) == 0) return Writers::kNone;
  return errno == EAGAIN ? Writers::kSome : Writers::kUnknown;
}

Writers WriterProbe::Probe(const std::filesystem::path& path) {
  if (const Writers answer = AskForWriters(path); answer != Writers::kUnknown) return answer;
  if (!open_for_writing_) open_for_writing_ = ListFilesOpenForWriting();
  struct stat status {};
  const bool held = ::stat(path.c_str(), &status) == 0 &&
                    open_for_writing_->contains({status.st_dev, status.st_ino});
  return held ? Writers::kSome : Writers::kUnknown;
}

}  // namespace cdrstore
