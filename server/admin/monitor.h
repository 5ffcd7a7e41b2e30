#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <thread>

#include "server/admin/status.h"

namespace cdrstore {

// Rates over the few seconds before `time`.
struct Sample {
  int64_t time = 0;
  double records_per_second = 0;
  uint64_t backlog_files = 0;
  double queries_per_second = 0;
  double median_seconds = 0;  // Estimated from the latency buckets; 0 without queries.
  double p99_seconds = 0;
};

// Watches a running server, and keeps its last half hour. A process has at most one. Thread-safe.
class Monitor {
 public:
  Monitor(Service& service, const Watcher& watcher, const PostgresFollower& postgres);
  ~Monitor();

  // For commands, which the server runs on behalf of other processes.
  static std::optional<Status> ReadOfThisProcess();

  // Follows the server that `open` makes, so that whoever has seen its port open finds us ready.
  void OpenQueryPort(const std::function<QueryServer&()>& open);
  // Call it before that server is destroyed.
  void ForgetQueryPort();
  void SetReloadError(std::string error);

  Status Read();
  std::deque<Sample> History() const;
  // Why queries cannot be answered now; empty if they can.
  std::string WhyNotReady() const;

 private:
  using Clock = std::chrono::steady_clock;

  LiveStatus Live() const;
  LedgerStatus RecentLedgerStatus();
  void KeepSampling(const std::stop_token& stop);

  Service& service_;
  const Watcher& watcher_;
  const PostgresFollower& postgres_;

  mutable std::mutex mutex_;
  const QueryServer* query_server_ = nullptr;
  LiveStatus live_;
  std::deque<Sample> history_;

  std::mutex ledger_mutex_;
  LedgerStatus ledger_;
  std::pair<uint64_t, std::shared_ptr<const Config>> ledger_version_;
  Clock::time_point ledger_good_until_;

  std::jthread sampler_;
};

}  // namespace cdrstore
