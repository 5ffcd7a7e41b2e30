#include <systemd/sd-daemon.h>

#include "service/service.h"
#include "tools/cli/command.h"
#include "tools/cli/serve/running_server.h"
#include "tools/cli/serve/signals.h"
#include "tools/cli/store_owner.h"

namespace cdrstore {
namespace {

ExitCode Serve(Invocation& invocation) {
  ServerSignals signals;
  invocation.stop = signals.stop();
  SetLogLevel(invocation.config->operations.log_level);
  const std::unique_ptr<StoreOwner> owner = StoreOwner::AcquireForServer(invocation);
  owner->service().store().StartUpkeep();
  RunningServer server(owner->service());
  sd_notify(0, "READY=1");
  while (signals.WaitForHangUp()) {
    sd_notify(0, "RELOADING=1");
    server.Reload();
    sd_notify(0, "READY=1");
  }
  sd_notify(0, "STOPPING=1");
  Log(LogLevel::kInfo, "stopping");
  return ExitCode::kDone;
}

}  // namespace

std::vector<Command> ServeCommands() {
  // It takes the store by itself, and is never sent to another process.
  return {{"serve", "Load the drop directory and answer queries", {}, Serve, NeedsNoStore}};
}

}  // namespace cdrstore
