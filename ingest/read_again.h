#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "config/ingest_settings.h"
#include "config/storage_settings.h"
#include "ingest/load_source.h"
#include "ingest/read/file_format.h"

namespace cdrstore {

// Where an entry's file is now, compressed since or not; nothing if it is gone.
std::optional<std::filesystem::path> FindContent(const IngestSettings& settings,
                                                 const LedgerEntry& entry);

// The source that reads an entry's file as it was read then. Throws kFailed if the file is gone.
LoadSource SourceOf(const IngestSettings& settings, const LedgerEntry& entry);
// The rules that admit the months that the entry stored, and no others.
RecordRules RulesOf(const IngestSettings& settings, const StorageSettings& storage,
                    const LedgerEntry& entry);
// Throws kFailed unless a new reading had the entry's content and at least its records.
void RequireSameReading(const LedgerEntry& entry, const LedgerEntry& reading);

// Calls `visit` on this thread with the rows that the entry stored, in the file's order and with
// its duplicate lines. Changes nothing. Throws kFailed if the file is gone or, possibly after the
// last row, if it now reads differently.
void ReadAgain(const IngestSettings& settings, const StorageSettings& storage,
               const LedgerEntry& entry, const std::function<void(const Row&)>& visit);

}  // namespace cdrstore
