#include "config/config.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"

namespace cdrstore {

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
  if (const auto problems = root.Problems(); !problems.empty()) {
    throw Error(ErrorKind::kInvalid, "{}", fmt::join(problems, "\n"));
  }
  return config;
}

}  // namespace cdrstore
