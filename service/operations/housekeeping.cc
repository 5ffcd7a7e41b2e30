#include "service/operations/housekeeping.h"

#include "base/log.h"
#include "service/operations/journal.h"
#include "service/service.h"
#include "storage/retention.h"

namespace cdrstore {

void BeginHousekeeping(Service& service) {
  Store& store = service.store();
  if (!store.engine().IsShared()) {
    std::error_code ignored;
    std::filesystem::remove_all(CheckpointFolder(store.settings()), ignored);
    KeepJournal(store, JournalPath(*service.config(), store));
  }
  try {
    ApplyRetention(store);
  } catch (const Error& error) {
    Log(LogLevel::kWarning, "cannot apply retention now: {}", error.what());
  }
}

std::filesystem::path CheckpointFolder(const StorageSettings& settings) {
  return settings.path / "backup-checkpoint";
}

}  // namespace cdrstore
