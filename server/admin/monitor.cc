#include "server/admin/monitor.h"

#include <numeric>
#include <shared_mutex>

#include "base/threads.h"
#include "service/audit_log.h"
#include "service/service.h"

namespace cdrstore {
namespace {

constexpr std::chrono::seconds kSampleEvery{2};
constexpr size_t kSamplesKept = 900;
// Passes over the ledger get at most one part in this many of a core.
constexpr int kLedgerRestFactor = 20;

std::shared_mutex running_mutex;
Monitor* running_monitor = nullptr;

using LatencyCounts = decltype(ServerStats::latency_counts);

// Takes the answers within a bucket to be spread evenly.
double LatencyQuantile(const LatencyCounts& counts, double rank) {
  double lower = 0;
  for (size_t i = 0; i < ServerStats::kLatencySeconds.size(); ++i) {
    const double upper = ServerStats::kLatencySeconds[i];
    const auto count = static_cast<double>(counts[i]);
    if (rank <= count) return count == 0 ? 0 : lower + (upper - lower) * rank / count;
    rank -= count;
    lower = upper;
  }
  return lower;
}

}  // namespace

Monitor::Monitor(Service& service, const Watcher& watcher, const PostgresFollower& postgres)
    : service_(service),
      watcher_(watcher),
      postgres_(postgres),
      live_{.started_at = UnixNow()},
      sampler_([this](const std::stop_token& stop) { KeepSampling(stop); }) {
  const std::lock_guard lock(running_mutex);
  running_monitor = this;
}

Monitor::~Monitor() {
  const std::lock_guard lock(running_mutex);
  running_monitor = nullptr;
}

std::optional<Status> Monitor::ReadOfThisProcess() {
  const std::shared_lock lock(running_mutex);
  if (running_monitor == nullptr) return std::nullopt;
  return running_monitor->Read();
}

void Monitor::OpenQueryPort(const std::function<QueryServer&()>& open) {
  const std::lock_guard lock(mutex_);
  query_server_ = &open();
  live_.answering = true;
}

void Monitor::ForgetQueryPort() {
  const std::lock_guard lock(mutex_);
  live_.queries = std::exchange(query_server_, nullptr)->stats();
  live_.answering = false;
}

void Monitor::SetReloadError(std::string error) {
  const std::lock_guard lock(mutex_);
  live_.reload_error = std::move(error);
}

LiveStatus Monitor::Live() const {
  const std::lock_guard lock(mutex_);
  LiveStatus live = live_;
  if (query_server_ != nullptr) live.queries = query_server_->stats();
  live.audit_failures = service_.audit_log().failures();
  return live;
}

Status Monitor::Read() {
  Status status = ReadStoreStatus(service_, [this] { return RecentLedgerStatus(); });
  status.intake = watcher_.Stats();
  status.live = Live();
  try {
    if (status.store_error.empty()) status.live->postgres = postgres_.Status();
  } catch (const Error& error) {
    status.store_error = error.what();
  }
  return status;
}

LedgerStatus Monitor::RecentLedgerStatus() {
  const std::lock_guard lock(ledger_mutex_);
  const Clock::time_point start = Clock::now();
  std::pair version(service_.store().ReadLedger().loads()->change_number(), service_.config());
  if (version != ledger_version_ && start >= ledger_good_until_) {
    ledger_ = ReadLedgerStatus(service_);
    ledger_version_ = std::move(version);
    // A small ledger is always read afresh.
    const Clock::duration cost = Clock::now() - start;
    if (cost > std::chrono::milliseconds(100))
      ledger_good_until_ = start + cost * kLedgerRestFactor;
  }
  return ledger_;
}

std::deque<Sample> Monitor::History() const {
  const std::lock_guard lock(mutex_);
  return history_;
}

std::string Monitor::WhyNotReady() const {
  if (!Live().answering) return "the query port is not open";
  try {
    service_.store().TakeSnapshot();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void Monitor::KeepSampling(const std::stop_token& stop) {
  uint64_t stored = 0;
  LatencyCounts counted{};
  for (Clock::time_point last = Clock::now(); SleepFor(kSampleEvery, stop);) {
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(last, now)).count();
    const WatcherStats intake = watcher_.Stats();
    const uint64_t records = intake.totals.stored - std::exchange(stored, intake.totals.stored);
    LatencyCounts counts = Live().queries.latency_counts;
    for (size_t i = 0; i < counts.size(); ++i) counts[i] -= std::exchange(counted[i], counts[i]);
    const double queries = std::accumulate(counts.begin(), counts.end(), 0.0);

    const std::lock_guard lock(mutex_);
    if (history_.size() == kSamplesKept) history_.pop_front();
    history_.push_back({UnixNow(), static_cast<double>(records) / seconds, intake.backlog_files,
                        queries / seconds, LatencyQuantile(counts, 0.5 * queries),
                        LatencyQuantile(counts, 0.99 * queries)});
  }
}

}  // namespace cdrstore
