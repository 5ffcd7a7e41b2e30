#pragma once

#include <filesystem>
#include <string>

#include "config/ingest_settings.h"
#include "config/operations_settings.h"
#include "config/serving_settings.h"
#include "config/storage_settings.h"

namespace cdrstore {

struct Config {
  std::filesystem::path file;  // Empty when everything is at its default.
  std::string text;            // The YAML that all below was read from.
  StorageSettings storage;
  IngestSettings ingest;
  ServingSettings serving;
  OperationsSettings operations;
};

// Reads `file`, or with an empty path gives the defaults under `working_directory`. Creates
// nothing. Throws kInvalid with every problem, one a line.
Config LoadConfig(const std::filesystem::path& file,
                  const std::filesystem::path& working_directory);

// The same from text. Relative paths start at `folder`.
Config ParseConfig(const std::string& yaml, const std::string& name,
                   const std::filesystem::path& folder);

}  // namespace cdrstore
