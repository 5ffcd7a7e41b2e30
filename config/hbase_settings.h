#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "config/section.h"

namespace cdrstore {

enum class KeyStrategy { kReverse, kHash, kSalt };

// The shape of row keys. Fixed when a store is made.
struct KeySettings {
  KeyStrategy strategy = KeyStrategy::kReverse;
  // A longer subscriber or type is kept exactly, and lengthens only the keys of its own records.
  size_t subscriber_width = 13;
  size_t type_width = 2;
  size_t salt_buckets = 8;

  // As the configuration file would give them, leaving out what the strategy does not use.
  std::string ToString() const;
  bool operator==(const KeySettings&) const = default;
};

struct HbaseSettings {
  std::vector<Address> gateways{{"127.0.0.1", 9090}};
  std::string table_namespace = "cdrstore";
  KeySettings keys;
  size_t regions = 8;  // Of each new table.

  std::chrono::milliseconds read_timeout = std::chrono::seconds(5);
  std::chrono::milliseconds write_timeout = std::chrono::minutes(2);
  size_t retries = 2;
  size_t parallel_writes = 4;  // Of each loading thread.

  // How long withdrawn and expired rows stay for the scans that began earlier.
  std::chrono::milliseconds cleanup_delay = std::chrono::minutes(10);
  // A load that has written nothing for this long is taken to be dead.
  std::chrono::milliseconds abandon_after = std::chrono::minutes(30);

  // Not a key of the file. Set by a migration: nobody reads its target, so commits need not wait.
  bool has_no_readers = false;

  bool operator==(const HbaseSettings&) const = default;
};

HbaseSettings ReadHbaseSettings(Section& hbase);

}  // namespace cdrstore
