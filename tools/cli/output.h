#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"

namespace cdrstore {

// A command's standard output or error. Writing to a closed pipe throws kCancelled.
class Output {
 public:
  // Holds back up to `buffer_bytes` until Flush.
  Output(File file, size_t buffer_bytes);

  void Write(std::string_view bytes);
  template <typename... Args>
  void Print(fmt::format_string<Args...> format, Args&&... args) {
    Write(fmt::format(format, std::forward<Args>(args)...));
  }
  void Flush();

  bool is_terminal() const { return is_terminal_; }
  // The terminal's width, or 80.
  size_t Columns() const;

 private:
  File file_;
  size_t buffer_bytes_;
  bool is_terminal_;
  std::string buffer_;
};

}  // namespace cdrstore
