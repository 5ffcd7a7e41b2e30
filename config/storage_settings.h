#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "config/hbase_settings.h"
#include "config/section.h"

namespace cdrstore {

enum class EngineKind { kRocksDb, kHbase };
enum class PackCodec { kNone, kSnappy, kZstd };

struct StorageSettings {
  std::string time_zone = "Asia/Shanghai";  // Fixed when the store is made.
  std::string country_code = "86";          // Likewise.
  EngineKind engine = EngineKind::kRocksDb;
  // The records of the embedded engine; with either engine, the lock and the command socket.
  std::filesystem::path path = "var/data";
  int retention_months = 0;
  PackCodec pack_codec = PackCodec::kZstd;
  // The whole process. Loading may use half of it, and the engine a quarter.
  uint64_t memory_bytes = uint64_t{1} << 30;
  // Loading and packing pause rather than leave less than this free on a disk.
  uint64_t reserve_bytes = uint64_t{256} << 20;
  HbaseSettings hbase;

  bool operator==(const StorageSettings&) const = default;
};

StorageSettings ReadStorageSettings(Section& root);

}  // namespace cdrstore
