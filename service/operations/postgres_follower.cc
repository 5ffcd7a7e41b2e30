#include "service/operations/postgres_follower.h"

#include <algorithm>

#include "base/log.h"
#include "base/threads.h"
#include "service/operations/postgres_copy.h"
#include "service/service.h"

namespace cdrstore {
namespace {

constexpr std::chrono::milliseconds kCopyPause{250};
constexpr std::chrono::milliseconds kLongestCopyPause{5000};
// Even with nothing to copy, so that a database that is down or was emptied gets noticed.
constexpr std::chrono::seconds kCopyCheckEvery{10};

}  // namespace

PostgresFollower::PostgresFollower(Service& service)
    : service_(service),
      started_at_(UnixNow()),
      thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

std::optional<CopyStatus> PostgresFollower::Status() const {
  if (service_.config()->operations.postgres.url.empty()) return std::nullopt;
  std::unique_lock lock(mutex_);
  CopyStatus status{.error = error_};
  const uint64_t copied = copied_;
  lock.unlock();
  const Ledger& ledger = service_.store().ReadLedger();
  status.lag_changes = ledger.loads()->change_number() - copied;
  ledger.ReadChanges(copied, [&](const Change& oldest) {
    status.lag_seconds =
        std::max<int64_t>(0, UnixNow() - (copied == 0 ? started_at_ : oldest.time));
    return false;
  });
  return status;
}

void PostgresFollower::Follow(const std::stop_token& stop) {
  LowerThreadPriority();
  std::optional<PostgresConnection> database;
  PostgresSettings settings;
  std::chrono::steady_clock::time_point next_check;
  for (std::chrono::milliseconds pause{0}; SleepFor(pause, stop);) {
    const auto config = service_.config();
    if (std::exchange(settings, config->operations.postgres) != config->operations.postgres) {
      database.reset();
      Note(0, "");
    }
    const std::chrono::milliseconds last_pause = std::exchange(pause, kCopyPause);
    if (settings.url.empty()) continue;
    try {
      Store& store = service_.store();
      if (database && store.ReadLedger().loads()->change_number() == copied_ &&
          std::chrono::steady_clock::now() < next_check) {
        continue;
      }
      if (!database) database.emplace(settings.url, stop);
      Note(UpdatePostgresCopy(*database, store, *config, {stop}).change_number, "");
      next_check = std::chrono::steady_clock::now() + kCopyCheckEvery;
    } catch (const std::exception& error) {
      database.reset();
      if (!stop.stop_requested()) Note(std::nullopt, error.what());
      pause = std::clamp(last_pause * 2, kCopyPause, kLongestCopyPause);
    }
  }
}

void PostgresFollower::Note(std::optional<uint64_t> copied, std::string error) {
  const std::lock_guard lock(mutex_);
  if (error != error_ && !error.empty()) {
    Log(LogLevel::kWarning, "the PostgreSQL copy is waiting: {}", error);
  } else if (error != error_ && copied > 0) {
    Log(LogLevel::kInfo, "the PostgreSQL copy has caught up");
  }
  copied_ = copied.value_or(copied_);
  error_ = std::move(error);
}

}  // namespace cdrstore
