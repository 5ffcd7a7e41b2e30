#pragma once

#include <cstdint>
#include <filesystem>

#include "base/progress.h"
#include "ingest/compressed_file.h"
#include "record/wall_time.h"

namespace cdrstore {

class Service;

struct ExportReport {
  std::filesystem::path folder;
  uint64_t records = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
};

// Writes every record of `month` once, from one snapshot, to `root`/month=YYYYMM/part-N.tsv.*, in
// the lines of ingest/export_format.h. The folder appears whole or not at all, and one that exists
// is refused.
ExportReport ExportMonth(Service& service, Month month, const std::filesystem::path& root,
                         Compression compression, const Progress& progress);

}  // namespace cdrstore
