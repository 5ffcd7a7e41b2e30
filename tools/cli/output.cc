#include "tools/cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <memory>

#include "base/file.h"

namespace cdrstore {

Output Output::To(int descriptor, size_t buffer_bytes) {
  size_t columns = 0;
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
    columns = size.ws_col > 0 ? size.ws_col : 80;
  }
  auto file = std::make_shared<File>(File::Adopt(
      dup(descriptor), descriptor == STDOUT_FILENO ? "standard output" : "standard error"));
  return {[file](std::string_view bytes) { file->Write(bytes); }, buffer_bytes, columns};
}

void Output::Write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > buffer_bytes_) Flush();
  if (bytes.size() > buffer_bytes_) {
    sink_(bytes);
  } else {
    buffer_ += bytes;
  }
}

void Output::Flush() {
  if (buffer_.empty()) return;
  try {
    sink_(buffer_);
  } catch (...) {
    buffer_.clear();  // Part of it may have gone out, and must not go again.
    throw;
  }
  buffer_.clear();
}

}  // namespace cdrstore
