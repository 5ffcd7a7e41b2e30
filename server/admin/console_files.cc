#include "server/admin/console_files.h"

namespace cdrstore {
namespace {

constexpr ConsoleFile kConsoleFiles[] = {
#include "console_files.inc"
};

}  // namespace

std::optional<ConsoleFile> FindConsoleFile(std::string_view path) {
  for (const ConsoleFile& file : kConsoleFiles) {
    if (file.path == path) return file;
  }
  return std::nullopt;
}

}  // namespace cdrstore
