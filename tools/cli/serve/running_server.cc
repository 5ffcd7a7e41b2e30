#include "tools/cli/serve/running_server.h"

#include "base/threads.h"
#include "service/operations/journal.h"
#include "service/service.h"
#include "storage/retention.h"

namespace cdrstore {
namespace {

void KeepApplyingRetention(const std::stop_token& stop, Store& store) {
  std::string last_failure;
  while (SleepFor(std::chrono::seconds(1), stop)) {
    try {
      ApplyRetention(store);
      last_failure.clear();
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) == error.what()) continue;
      Log(LogLevel::kWarning, "cannot apply retention now: {}", error.what());
    }
  }
}

void RequireReloadable(const Config& old, const Config& fresh, const Store& store) {
  const auto require = [](bool unchanged, std::string_view keys) {
    if (!unchanged) throw Error(ErrorKind::kInvalid, "a change of {} needs a restart", keys);
  };
  require(old.storage == fresh.storage, "storage, time_zone or country_code");
  require(old.serving.audit == fresh.serving.audit, "audit");
  require(old.operations.admin.listen == fresh.operations.admin.listen, "admin.listen");
  require(old.ingest.archive == fresh.ingest.archive && old.ingest.rejects == fresh.ingest.rejects,
          "ingest.archive or ingest.rejects");
  require(JournalPath(old, store) == JournalPath(fresh, store), "backup.journal");
}

}  // namespace

RunningServer::RunningServer(Service& service)
    : service_(service),
      retention_(KeepApplyingRetention, std::ref(service.store())),
      watcher_(service.loader(), service.config()->ingest),
      postgres_(service),
      monitor_(service, watcher_, postgres_) {
  OpenAdminAddress();
  monitor_.OpenQueryPort([&]() -> QueryServer& { return queries_.emplace(service); });
  Log(LogLevel::kInfo, "answering queries on {} and loading files from {}",
      queries_->address().ToString(), service.config()->ingest.directory.string());
}

RunningServer::~RunningServer() { monitor_.ForgetQueryPort(); }

void RunningServer::OpenAdminAddress() {
  try {
    admin_.emplace(service_, monitor_);
    Log(LogLevel::kInfo, "the console is at http://{}/", admin_->address().ToString());
  } catch (const Error& error) {
    // Somebody who runs a second server and never asked for a console need not be stopped.
    if (!service_.config()->operations.admin.listen_is_default) {
      throw Error(error.kind(), "admin.listen: {}", error.what());
    }
    Log(LogLevel::kWarning,
        "running without console, metrics and health checks: {}; set admin.listen", error.what());
  }
}

void RunningServer::Reload() {
  const auto old = service_.config();
  try {
    const auto fresh =
        old->file.empty() ? old : std::make_shared<const Config>(LoadConfig(old->file, {}));
    RequireReloadable(*old, *fresh, service_.store());
    const std::function<void()> switch_certificates = queries_->PrepareReload(*fresh);
    // Nothing below can fail.
    switch_certificates();
    service_.Reconfigure(fresh);
    watcher_.Reconfigure(fresh->ingest);
    SetLogLevel(fresh->operations.log_level);
    monitor_.SetReloadError("");
    Log(LogLevel::kInfo, "reloaded the configuration");
  } catch (const std::exception& error) {
    monitor_.SetReloadError(error.what());
    Log(LogLevel::kError, "reload refused, so the old configuration stays: {}", error.what());
  }
}

}  // namespace cdrstore
