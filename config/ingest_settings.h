#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "config/section.h"
#include "record/layout.h"

namespace cdrstore {

// Bounds on one file, well above real use.
struct IngestLimits {
  uint64_t content_bytes = uint64_t{64} << 30;  // After decompression.
  uint64_t expansion = 500;                     // Of a compressed file, past its first 256 MiB.
  uint64_t months = 120;
  uint64_t rejects = 1000000;
  int earliest_year = 1990;
  int latest_year = 2099;
};

struct IngestSettings {
  std::filesystem::path directory = "var/drop";
  std::filesystem::path archive = "var/archive";
  std::filesystem::path rejects = "var/rejects";
  // How long a file must stay unchanged if nobody saw it being closed or moved in.
  std::chrono::milliseconds settle = std::chrono::seconds(5);
  std::chrono::milliseconds rescan = std::chrono::seconds(2);
  bool events = true;  // Whether inotify hints are used.
  bool compress_archive = true;
  std::chrono::milliseconds compress_after = std::chrono::minutes(10);
  int archive_retention_days = 0;  // 0 keeps everything.
  IngestLimits limits;
  std::vector<Layout> layouts = {BossLayout()};
};

// Reads `ingest` and `layouts`.
IngestSettings ReadIngestSettings(Section& root);

}  // namespace cdrstore
