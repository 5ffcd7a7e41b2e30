#include "config/config.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"

namespace cdrstore {
namespace {

// The watcher would take the files of such a folder for input, and move them away.
void KeepOutOfDropDirectory(Section& root, const Config& config) {
  for (const auto& [key, folder] : {std::pair{"audit", config.serving.audit.directory},
                                    std::pair{"backup", config.operations.journal}}) {
    const std::filesystem::path below = folder.lexically_relative(config.ingest.directory);
    if (!below.empty() && *below.begin() != "..") {
      root.Problem(key, fmt::format("{} must not be inside ingest.directory", folder.native()));
    }
  }
}

}  // namespace

Config LoadConfig(const std::filesystem::path& file,
                  const std::filesystem::path& working_directory) {
  if (file.empty()) return ParseConfig("", "defaults", working_directory);
  const std::filesystem::path path = working_directory / file;
  std::string yaml;
  try {
    yaml = ReadFile(path);
  } catch (const Error& error) {
    throw Error(ErrorKind::kInvalid, "{}", error.what());
  }
  Config config = ParseConfig(yaml, file, path.parent_path());
  config.file = path;
  return config;
}

Config ParseConfig(const std::string& yaml, const std::string& name,
                   const std::filesystem::path& folder) {
  Section root = Section::Parse(yaml, name, folder);
  Config config;
  config.text = yaml;
  config.storage = ReadStorageSettings(root);
  config.ingest = ReadIngestSettings(root);
  config.serving = ReadServingSettings(root, config.ingest.layouts);
  config.operations = ReadOperationsSettings(root);
  KeepOutOfDropDirectory(root, config);
  if (const auto problems = root.Problems(); !problems.empty()) {
    throw Error(ErrorKind::kInvalid, "{}", fmt::join(problems, "\n"));
  }
  return config;
}

}  // namespace cdrstore
