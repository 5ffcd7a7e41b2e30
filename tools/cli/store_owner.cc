#include "tools/cli/store_owner.h"

#include "base/threads.h"
#include "service/operations/housekeeping.h"
#include "service/service.h"
#include "tools/cli/command_host.h"
#include "tools/cli/store_lock.h"

namespace cdrstore {

struct StoreOwner::Parts {
  Parts(std::optional<StoreLock> server, StoreLock owner, std::shared_ptr<const Config> config)
      : server_lock(std::move(server)), owner_lock(std::move(owner)), service(std::move(config)) {
    BeginHousekeeping(service);
    host.emplace(service, server_lock ? CommandHost::AtExit::kStopGuests
                                      : CommandHost::AtExit::kLetGuestsFinish);
  }

  std::optional<StoreLock> server_lock;
  StoreLock owner_lock;
  Service service;
  std::optional<CommandHost> host;
};

StoreOwner::StoreOwner(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

StoreOwner::~StoreOwner() = default;

std::unique_ptr<StoreOwner> StoreOwner::TryAcquire(std::shared_ptr<const Config> config) {
  ActAsOwnerOf(config->storage.path);
  auto lock = StoreLock::TryTake(config->storage.path);
  if (!lock) return nullptr;
  return std::unique_ptr<StoreOwner>(
      new StoreOwner(std::make_unique<Parts>(std::nullopt, std::move(*lock), std::move(config))));
}

std::unique_ptr<StoreOwner> StoreOwner::AcquireForServer(Invocation& invocation) {
  const std::filesystem::path& path = invocation.config->storage.path;
  ActAsOwnerOf(path);
  auto server_lock = StoreLock::TryTake(path, StoreLock::kServer);
  if (!server_lock) {
    throw Error(ErrorKind::kFailed, "another `cdrstore serve` is running on {}", path.native());
  }
  StoreWait wait(invocation);
  std::optional<StoreLock> lock;
  while (!(lock = StoreLock::TryTake(path))) wait.Pause();
  return std::unique_ptr<StoreOwner>(new StoreOwner(
      std::make_unique<Parts>(std::move(server_lock), std::move(*lock), invocation.config)));
}

Service& StoreOwner::service() { return parts_->service; }

void StoreWait::Pause() {
  constexpr int kPausesBeforeNotice = 300;
  if (++pauses_ == kPausesBeforeNotice) {
    invocation_.err.Print("Waiting for another cdrstore that has {} open.\n",
                          invocation_.config->storage.path.native());
  }
  if (!SleepFor(std::chrono::milliseconds(10), invocation_.stop)) {
    throw Error(ErrorKind::kCancelled, "stopped while waiting for the store");
  }
}

}  // namespace cdrstore
