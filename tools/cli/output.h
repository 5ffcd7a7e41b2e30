#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"

namespace cdrstore {

// A command's standard output or error. Writing to a closed pipe throws kCancelled.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  // Holds back up to `buffer_bytes` until Flush. `terminal_columns` is 0 if it is no terminal.
  Output(Sink sink, size_t buffer_bytes, size_t terminal_columns)
      : sink_(std::move(sink)), buffer_bytes_(buffer_bytes), terminal_columns_(terminal_columns) {}

  static constexpr size_t kDataBufferBytes = 128 << 10;
  // One of this process's own streams.
  static Output To(int descriptor, size_t buffer_bytes);

  void Write(std::string_view bytes);
  template <typename... Args>
  void Print(fmt::format_string<Args...> format, Args&&... args) {
    Write(fmt::format(format, std::forward<Args>(args)...));
  }
  void Flush();

  bool is_terminal() const { return terminal_columns_ != 0; }
  // The terminal's width, or 80.
  size_t Columns() const { return is_terminal() ? terminal_columns_ : 80; }

 private:
  Sink sink_;
  size_t buffer_bytes_;
  size_t terminal_columns_;
  std::string buffer_;
};

}  // namespace cdrstore
