#include "config/ingest_settings.h"

#include "config/layout_settings.h"

namespace cdrstore {
namespace {

void ReadIngestLimits(Section section, IngestLimits& limits) {
  section.ReadBytes("content", limits.content_bytes, 1);
  section.Read("expansion", limits.expansion, 1, 1000000);
  section.Read("months", limits.months, 1, 12000);
  section.Read("rejects", limits.rejects, 0, INT64_MAX);
  section.Read("earliest_year", limits.earliest_year, 1900, 2999);
  section.Read("latest_year", limits.latest_year, limits.earliest_year, 2999);
}

}  // namespace

IngestSettings ReadIngestSettings(Section& root) {
  IngestSettings settings;
  Section ingest = root.Child("ingest");
  ingest.Read("directory", settings.directory);
  ingest.Read("archive", settings.archive);
  ingest.Read("rejects", settings.rejects);
  if (settings.archive == settings.directory) {
    ingest.Problem("archive", "must differ from the drop directory");
  }
  if (settings.rejects == settings.directory || settings.rejects == settings.archive) {
    ingest.Problem("rejects", "must differ from the drop directory and the archive");
  }
  ingest.Read("settle", settings.settle);
  ingest.Read("rescan", settings.rescan);
  if (settings.rescan.count() < 10) ingest.Problem("rescan", "must be at least 10ms");
  ingest.Read("events", settings.events);
  ingest.Read("compress_archive", settings.compress_archive);
  ingest.Read("compress_after", settings.compress_after);
  ingest.Read("archive_retention_days", settings.archive_retention_days, 0, 36500);
  ReadIngestLimits(ingest.Child("limits"), settings.limits);
  if (std::vector<Layout> layouts = ReadLayouts(root); !layouts.empty()) {
    settings.layouts = std::move(layouts);
  }
  return settings;
}

}  // namespace cdrstore
