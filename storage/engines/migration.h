#pragma once

#include <cstdint>

#include "storage/store.h"

namespace cdrstore {

// What one run copied.
struct MigrationReport {
  uint64_t changes = 0;
  uint64_t months = 0;
  uint64_t rows = 0;
};

// Copies a store, with its ledger, ids and secret, into the new store that `target` names. The
// target refuses to open until it is whole.
//
// A later run keeps the months that an earlier one finished, and adds what the source has gained
// since. Throws kFailed, and can be resumed so, if files are loaded or withdrawn meanwhile. Throws
// kInvalid if the target is in use as a store of its own.
MigrationReport Migrate(Store& source, StorageSettings target, const Progress& progress);

}  // namespace cdrstore
