#include "storage/engines/open_store.h"

#include "storage/rocksdb/rocksdb_engine.h"

namespace cdrstore {

std::unique_ptr<Engine> OpenEngine(const StorageSettings& settings) {
  return OpenRocksDbEngine(settings);
}

}  // namespace cdrstore
