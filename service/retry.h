#pragma once

#include <span>
#include <string>
#include <vector>

#include "ingest/loader.h"

namespace cdrstore {

// The source that reads an open reject again with today's layouts: the whole of a refused file, or
// the file that holds a load's rejected lines. Throws kFailed if that file is gone.
LoadSource SourceForRetry(const IngestSettings& settings, const LedgerEntry& entry);

// Loads such sources. Each gets an entry whose `retry_of` names the reject that it closes, and a
// file that is no longer refused moves from the rejects to the archive.
void Retry(Loader& loader, const IngestSettings& settings, std::span<const LoadSource> sources,
           LoadOptions options, const Progress& progress);

// Closes open rejects without loading them, with an entry each that says who did and why.
void Dismiss(Store& store, std::span<const LedgerEntry> entries, const std::string& actor,
             const std::string& reason);

}  // namespace cdrstore
