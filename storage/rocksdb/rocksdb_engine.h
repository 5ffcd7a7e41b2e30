#pragma once

#include <memory>

#include "config/storage_settings.h"
#include "storage/engine.h"

namespace cdrstore {

// The embedded engine, in settings.path. Only one process may have it open.
std::unique_ptr<Engine> OpenRocksDbEngine(const StorageSettings& settings);

}  // namespace cdrstore
