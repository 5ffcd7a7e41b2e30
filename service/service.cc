#include "service/service.h"

#include "storage/engines/open_store.h"

namespace cdrstore {

Service::Service(std::shared_ptr<const Config> config)
    : config_(config), store_(OpenStore(config->storage)) {}

}  // namespace cdrstore
