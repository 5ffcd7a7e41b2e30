#pragma once

#include <cstdint>

#include "base/progress.h"
#include "service/operations/postgres_connection.h"

namespace cdrstore {

struct Config;
class Store;

struct CopyReport {
  uint64_t change_number = 0;  // The change that the copy now shows.
  uint64_t rows = 0;           // Sent by this call.
};

// Makes the copy show the latest months of the store as it is now, in one transaction. A copy of
// another store, or of changes that this one lacks, may be the only good data left: it throws
// kFailed and stays as it is. After any failure `database` must not be used again.
CopyReport UpdatePostgresCopy(PostgresConnection& database, Store& store, const Config& config,
                              const Progress& progress);

}  // namespace cdrstore
