#include "ingest/load_source.h"

#include <fmt/core.h>
#include <strings.h>
#include <sys/stat.h>

#include <algorithm>

namespace cdrstore {

std::optional<FileStamp> FileStamp::Of(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{static_cast<uint64_t>(status.st_size),
                   status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
}

bool FileStamp::Matches(const std::filesystem::path& path, std::string_view stamp) {
  const auto now = Of(path);
  return now && now->ToString() == stamp;
}

std::string FileStamp::ToString() const { return fmt::format("{}@{}", bytes, modified_ns); }

bool IsTemporaryName(std::string_view name) {
  name = name.substr(name.rfind('/') + 1);
  static constexpr std::string_view kSuffixes[] = {
      ".tmp",        ".temp",      ".part", ".partial",   ".filepart",
      ".crdownload", ".uploading", ".swp",  "._copying_", "~"};
  const auto ends = [name](std::string_view suffix) {
    return name.size() >= suffix.size() &&
           strncasecmp(&name[name.size() - suffix.size()], suffix.data(), suffix.size()) == 0;
  };
  return name.starts_with('.') || name.starts_with("~$") ||
         std::any_of(std::begin(kSuffixes), std::end(kSuffixes), ends);
}

bool IsMarkerName(std::string_view name, std::span<const Layout> layouts) {
  return name.substr(name.rfind('/') + 1) == "_SUCCESS" ||
         std::any_of(layouts.begin(), layouts.end(), [name](const Layout& layout) {
           return !layout.ready_suffix.empty() && name.ends_with(layout.ready_suffix);
         });
}

}  // namespace cdrstore
