#include "storage/engines/open_store.h"

#include "storage/hbase/hbase_engine.h"
#include "storage/rocksdb/rocksdb_engine.h"

namespace cdrstore {

std::unique_ptr<Engine> OpenEngine(const StorageSettings& settings) {
  if (settings.engine == EngineKind::kHbase) return OpenHbaseEngine(settings.hbase);
  return OpenRocksDbEngine(settings);
}

}  // namespace cdrstore
