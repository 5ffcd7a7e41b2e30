#include "config/ingest_settings.h"

namespace cdrstore {

IngestSettings ReadIngestSettings(Section& root) {
  IngestSettings settings;
  Section ingest = root.Child("ingest");
  ingest.Read("directory", settings.directory);
  ingest.Read("archive", settings.archive);
  ingest.Read("rejects", settings.rejects);
  return settings;
}

}  // namespace cdrstore
