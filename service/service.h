#pragma once

#include <atomic>
#include <memory>

#include "config/config.h"
#include "storage/store.h"

namespace cdrstore {

// What the operations of one open store share. Thread-safe. The operations themselves are in the
// other files of this folder.
class Service {
 public:
  explicit Service(std::shared_ptr<const Config> config);

  Store& store() { return *store_; }

  // The owner's settings. A caller keeps the pointer for the length of one operation.
  std::shared_ptr<const Config> config() const { return config_.load(); }
  void Reconfigure(std::shared_ptr<const Config> config) { config_.store(std::move(config)); }

 private:
  std::atomic<std::shared_ptr<const Config>> config_;
  std::unique_ptr<Store> store_;
};

}  // namespace cdrstore
