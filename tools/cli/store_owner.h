#pragma once

#include <memory>

#include "tools/cli/command.h"

namespace cdrstore {

// Makes this process the owner of a store: it holds the lock, opens the service, and runs the
// commands that other processes send to the store's Unix socket.
class StoreOwner {
 public:
  // Null if another process owns the store.
  static std::unique_ptr<StoreOwner> TryAcquire(std::shared_ptr<const Config> config);
  // For `serve`. Waits for a command that owns the store; throws kFailed if a server does.
  static std::unique_ptr<StoreOwner> AcquireForServer(Invocation& invocation);

  // Stops taking commands and waits for those that are running; a server first asks them to stop.
  ~StoreOwner();

  Service& service();

 private:
  struct Parts;
  explicit StoreOwner(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// Paces the attempts to reach a store that another process holds, and says so if it takes long.
class StoreWait {
 public:
  explicit StoreWait(Invocation& invocation) : invocation_(invocation) {}
  void Pause();

 private:
  Invocation& invocation_;
  int pauses_ = 0;
};

}  // namespace cdrstore
