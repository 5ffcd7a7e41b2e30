#pragma once

#include "config/section.h"

namespace cdrstore {

struct IngestSettings {
  std::filesystem::path directory = "var/drop";
  std::filesystem::path archive = "var/archive";
  std::filesystem::path rejects = "var/rejects";
};

IngestSettings ReadIngestSettings(Section& root);

}  // namespace cdrstore
