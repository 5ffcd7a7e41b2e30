// Preloaded into the real program. It counts, across all threads, the calls that change files
// (writes, syncs, renames, links and unlinks), and spoils the Nth:
//
//   FAULT_AT=N  FAULT_KIND=kill|EIO|ENOSPC  FAULT_MARK=a folder to create when that happens
//   FAULT_NO_SYNC=1 makes every sync do nothing.

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace {

bool Spoil() {
  static const char* const at = std::getenv("FAULT_AT");
  static std::atomic<long> calls = 0;
  if (at == nullptr || ++calls != std::atol(at)) return false;
  mkdir(std::getenv("FAULT_MARK"), 0777);
  const std::string_view kind = std::getenv("FAULT_KIND");
  // <csignal> would bring in the declarations that this file replaces.
  constexpr int kKillSignal = 9;
  if (kind == "kill") reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, "raise"))(kKillSignal);
  errno = kind == "ENOSPC" ? ENOSPC : EIO;
  return true;
}

bool IsStoredFile(int descriptor) {
  struct stat status {};
  return descriptor > 2 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

template <typename Result, typename... Args>
Result Call(const char* name, bool counts, Args... args) {
  if (counts && Spoil()) return -1;
  return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
}

int Sync(const char* name, int descriptor) {
  if (std::getenv("FAULT_NO_SYNC") != nullptr) return Spoil() ? -1 : 0;
  return Call<int>(name, true, descriptor);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are the C library's names.
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return Call<ssize_t>("write", IsStoredFile(descriptor), descriptor, bytes, size);
}
ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return Call<ssize_t>("pwrite", IsStoredFile(descriptor), descriptor, bytes, size, offset);
}
int fsync(int descriptor) { return Sync("fsync", descriptor); }
int fdatasync(int descriptor) { return Sync("fdatasync", descriptor); }
int syncfs(int descriptor) { return Sync("syncfs", descriptor); }
int rename(const char* from, const char* to) { return Call<int>("rename", true, from, to); }
int link(const char* from, const char* to) { return Call<int>("link", true, from, to); }
int unlink(const char* path) { return Call<int>("unlink", true, path); }
}
// NOLINTEND(readability-identifier-naming)
