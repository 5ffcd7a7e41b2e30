#pragma once

#include <optional>
#include <string_view>

namespace cdrstore {

struct ConsoleFile {
  std::string_view path;  // Such as "/index.html".
  std::string_view content_type;
  std::string_view content;
};

// The files of console/, which the build puts into the program.
std::optional<ConsoleFile> FindConsoleFile(std::string_view path);

}  // namespace cdrstore
