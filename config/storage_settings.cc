#include "config/storage_settings.h"

#include <cctz/time_zone.h>

#include <algorithm>

#include "base/text.h"

namespace cdrstore {
namespace {

// Of the disk that holds `path`, or will hold it.
uint64_t DiskCapacity(std::filesystem::path path) {
  std::error_code unknown;
  while (!exists(path, unknown) && path.has_relative_path()) path = path.parent_path();
  return space(path, unknown).capacity;
}

}  // namespace

StorageSettings ReadStorageSettings(Section& root) {
  StorageSettings settings;
  root.Read("time_zone", settings.time_zone);
  // "localtime" would make the store's zone the host's.
  if (cctz::time_zone zone;
      settings.time_zone == "localtime" || !cctz::load_time_zone(settings.time_zone, &zone)) {
    root.Problem("time_zone", "not a zone name such as Asia/Shanghai or UTC");
  }
  root.Read("country_code", settings.country_code);
  if (settings.country_code.starts_with('+')) settings.country_code.erase(0, 1);
  if (settings.country_code.size() > 3 || !ParseInteger<unsigned>(settings.country_code)) {
    root.Problem("country_code", "expected a calling code such as 86");
  }

  Section storage = root.Child("storage");
  storage.ReadChoice("engine", settings.engine,
                     {{"rocksdb", EngineKind::kRocksDb}, {"hbase", EngineKind::kHbase}});
  storage.Read("path", settings.path);
  storage.Read("retention_months", settings.retention_months, 0, 1200);
  storage.ReadChoice(
      "pack_codec", settings.pack_codec,
      {{"zstd", PackCodec::kZstd}, {"snappy", PackCodec::kSnappy}, {"none", PackCodec::kNone}});
  storage.ReadBytes("memory", settings.memory_bytes, uint64_t{128} << 20);
  settings.reserve_bytes = std::min(settings.reserve_bytes, DiskCapacity(settings.path) / 20);
  storage.ReadBytes("reserve", settings.reserve_bytes);
  Section hbase = storage.Child("hbase");
  settings.hbase = ReadHbaseSettings(hbase);
  return settings;
}

}  // namespace cdrstore
