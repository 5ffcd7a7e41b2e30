#pragma once

#include <memory>

#include "config/hbase_settings.h"
#include "storage/engine.h"

namespace cdrstore {

// The store in one namespace of an HBase cluster, reached through its Thrift2 gateways and shared
// by any number of processes. Makes the namespace and the ledger table if they are new.
std::unique_ptr<Engine> OpenHbaseEngine(const HbaseSettings& settings);

}  // namespace cdrstore
