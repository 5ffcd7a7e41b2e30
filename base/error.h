#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace cdrstore {

// What a caller can do about a failure. Exit codes and protocol codes both derive from it.
enum class ErrorKind {
  kInvalid,      // The request, command line or configuration is wrong.
  kFailed,       // The operation cannot be done, and trying again will not help.
  kDamaged,      // Stored bytes are not what was written.
  kUnavailable,  // The store is out of reach or the disk is full; try again later.
  kCancelled,    // The caller went away or the process is stopping.
  kUnauthenticated,
  kForbidden,
  kUnknownColumn,
  kExpired,
  kOverLimit,
};

// The one exception that crosses folders. Its message gives the fact, the place and the remedy.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

// "ACTION SUBJECT: what errno says". Running out of space or descriptors is kUnavailable.
Error SystemError(std::string_view action, std::string_view subject);

}  // namespace cdrstore
