#pragma once

#include <memory>
#include <mutex>

#include "config/config.h"
#include "storage/store.h"

namespace cdrstore {

class AuditLog;
class Loader;
class RateLimiter;

// What the operations of one open store share. Thread-safe. The operations themselves are in the
// other files of this folder.
class Service {
 public:
  explicit Service(std::shared_ptr<const Config> config);
  ~Service();

  Store& store() { return *store_; }
  Loader& loader() { return *loader_; }
  AuditLog& audit_log() { return *audit_log_; }
  RateLimiter& rate_limiter() { return *rate_limiter_; }

  // The owner's settings. A caller keeps the pointer for the length of one operation.
  std::shared_ptr<const Config> config() const;
  // The storage and audit settings stay as they were when the store was opened.
  void Reconfigure(std::shared_ptr<const Config> config);

 private:
  mutable std::mutex config_mutex_;
  std::shared_ptr<const Config> config_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Loader> loader_;
  std::unique_ptr<AuditLog> audit_log_;
  std::unique_ptr<RateLimiter> rate_limiter_;
};

}  // namespace cdrstore
