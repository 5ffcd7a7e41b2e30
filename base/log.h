#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

// The ordinary log, on standard error. It must never hold a subscriber or a record.
namespace cdrstore {

enum class LogLevel { kDebug, kInfo, kWarning, kError };

void SetLogLevel(LogLevel level);
void WriteLog(LogLevel level, std::string_view message);

template <typename... Args>
void Log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  WriteLog(level, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace cdrstore
