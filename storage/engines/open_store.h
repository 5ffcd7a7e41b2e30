#pragma once

#include <memory>

#include "config/storage_settings.h"
#include "storage/store.h"

namespace cdrstore {

// The engine that the settings name, with nothing checked or created in its log.
std::unique_ptr<Engine> OpenEngine(const StorageSettings& settings);

inline std::unique_ptr<Store> OpenStore(const StorageSettings& settings) {
  return std::make_unique<Store>(OpenEngine(settings), settings);
}

}  // namespace cdrstore
