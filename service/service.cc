#include "service/service.h"

#include "ingest/loader.h"
#include "service/access.h"
#include "service/audit_log.h"
#include "storage/engines/open_store.h"

namespace cdrstore {

Service::Service(std::shared_ptr<const Config> config)
    : config_(std::move(config)),
      store_(OpenStore(config_->storage)),
      loader_(std::make_unique<Loader>(*store_)),
      audit_log_(std::make_unique<AuditLog>(config_->serving.audit, config_->storage.time_zone)),
      rate_limiter_(std::make_unique<RateLimiter>()) {}

Service::~Service() = default;

std::shared_ptr<const Config> Service::config() const {
  const std::lock_guard lock(config_mutex_);
  return config_;
}

void Service::Reconfigure(std::shared_ptr<const Config> config) {
  const std::lock_guard lock(config_mutex_);
  config_.swap(config);
}

}  // namespace cdrstore
