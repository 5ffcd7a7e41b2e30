#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"

namespace cdrstore {

File::File(const std::filesystem::path& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0600)), name_(path) {
  if (descriptor_ < 0) throw SystemError("cannot open", name_);
}

File File::Adopt(int descriptor, std::string name) {
  File file;
  file.descriptor_ = descriptor;
  file.name_ = std::move(name);
  return file;
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

size_t File::Read(std::span<char> buffer) const {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = ::read(descriptor_, buffer.data() + filled, buffer.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw SystemError("cannot read", name_);
    if (count > 0) filled += count;
  }
  return filled;
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EPIPE) throw Error(ErrorKind::kCancelled, "{} was closed", name_);
    if (count < 0 && errno != EINTR) throw SystemError("cannot write", name_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void File::Sync() const {
  if (::fsync(descriptor_) != 0) throw SystemError("cannot sync", name_);
}

uint64_t File::Size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) throw SystemError("cannot examine", name_);
  return status.st_size;
}

std::string ReadFile(const std::filesystem::path& path) {
  const File file(path, O_RDONLY);
  std::string bytes;
  // Pipes and files in /proc report no size, so read until the end.
  for (size_t step = file.Size() + 4096;; step = bytes.size()) {
    const size_t filled = bytes.size();
    bytes.resize(filled + step);
    const size_t count = file.Read(std::span(bytes).subspan(filled));
    bytes.resize(filled + count);
    if (count < step) return bytes;
  }
}

void WriteFileDurably(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path draft = path.native() + ".tmp";
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.Write(bytes);
  file.Sync();
  if (::rename(draft.c_str(), path.c_str()) != 0) throw SystemError("cannot rename", file.name());
  SyncDirectory(path.parent_path());
}

void SyncDirectory(const std::filesystem::path& path) {
  File(path.empty() ? "." : path, O_RDONLY | O_DIRECTORY).Sync();
}

void MakeDirectories(const std::filesystem::path& path) {
  std::error_code unknown;
  if (path.empty() || std::filesystem::is_directory(path, unknown)) return;
  MakeDirectories(path.parent_path());
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
    throw SystemError("cannot create the folder", path.native());
  }
  SyncDirectory(path.parent_path());
}

}  // namespace cdrstore
