#include "tools/cli/store_lock.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace cdrstore {

std::optional<StoreLock> StoreLock::TryTake(const std::filesystem::path& store,
                                            std::string_view name) {
  MakeDirectories(store);
  File file(store / name, O_RDWR | O_CREAT);
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return StoreLock(std::move(file));
  if (errno != EWOULDBLOCK) throw SystemError("cannot lock", file.name());
  return std::nullopt;
}

void ActAsOwnerOf(const std::filesystem::path& store) {
  umask(077);
  if (geteuid() != 0) return;
  // A store that is yet to be made will belong to the owner of the folder that it goes in.
  const std::filesystem::path folder = exists(store) ? store : store.parent_path();
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid == 0) return;
  const passwd* user = getpwuid(status.st_uid);
  const int grouped =
      user != nullptr ? initgroups(user->pw_name, user->pw_gid) : setgroups(0, nullptr);
  if (grouped != 0 || setgid(user != nullptr ? user->pw_gid : status.st_gid) != 0 ||
      setuid(status.st_uid) != 0) {
    throw SystemError("cannot act as the owner of", folder.native());
  }
}

}  // namespace cdrstore
