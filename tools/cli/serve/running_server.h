#pragma once

#include <memory>
#include <optional>
#include <thread>

#include "server/admin/admin_server.h"
#include "server/admin/monitor.h"

namespace cdrstore {

// All that `serve` runs on an open store. The query port opens last and closes first.
class RunningServer {
 public:
  explicit RunningServer(Service& service);
  // Lets the replies under way finish, with /readyz failing meanwhile.
  ~RunningServer();

  // Reads the configuration file again, and applies all of it or, with an error in the log, none.
  void Reload();

 private:
  void OpenAdminAddress();

  Service& service_;
  std::jthread retention_;
  Watcher watcher_;
  PostgresFollower postgres_;
  Monitor monitor_;
  std::optional<AdminServer> admin_;
  std::optional<QueryServer> queries_;
};

}  // namespace cdrstore
