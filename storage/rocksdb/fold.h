#pragma once

#include "base/progress.h"
#include "storage/load_table.h"
#include "storage/rocksdb/catalog.h"

namespace cdrstore {

// Replaces runs of one month by one packed run of their visible rows, on all cores. `loads` must
// be no older than any of the runs. A failure or a stop leaves everything as it was.
void Fold(Catalog& catalog, const StorageSettings& settings, const Runs& runs,
          const LoadTable& loads, const Progress& progress);

}  // namespace cdrstore
