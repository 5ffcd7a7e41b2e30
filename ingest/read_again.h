#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "config/ingest_settings.h"
#include "config/storage_settings.h"
#include "storage/ledger_entry.h"

namespace cdrstore {

// Where an entry's file is now, compressed since or not; nothing if it is gone.
std::optional<std::filesystem::path> FindContent(const IngestSettings& settings,
                                                 const LedgerEntry& entry);

// Calls `visit` on this thread with the rows that the entry stored, in the file's order and with
// its duplicate lines. Changes nothing. Throws kFailed if the file is gone or, possibly after the
// last row, if it now reads differently.
void ReadAgain(const IngestSettings& settings, const StorageSettings& storage,
               const LedgerEntry& entry, const std::function<void(const Row&)>& visit);

}  // namespace cdrstore
