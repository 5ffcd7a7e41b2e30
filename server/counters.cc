#include "server/counters.h"

#include <algorithm>

namespace cdrstore {

void ReplyCounters::CountOutcome(std::string_view outcome) {
  // Anything unknown counts as the last.
  ++outcomes_[std::find(kOutcomes.begin(), kOutcomes.end() - 1, outcome) - kOutcomes.begin()];
}

void ReplyCounters::CountLatency(std::chrono::nanoseconds latency) {
  const auto& bounds = ServerStats::kLatencySeconds;
  const double seconds = std::chrono::duration<double>(latency).count();
  ++latencies_[std::ranges::lower_bound(bounds, seconds) - bounds.begin()];
  latency_nanoseconds_ += latency.count();
}

void ReplyCounters::CopyTo(ServerStats& stats) const {
  for (size_t i = 0; i < kOutcomes.size(); ++i) stats.requests.emplace(kOutcomes[i], outcomes_[i]);
  std::ranges::copy(latencies_, stats.latency_counts.begin());
  stats.latency_sum_seconds = static_cast<double>(latency_nanoseconds_) / 1e9;
  stats.rows = rows_;
}

}  // namespace cdrstore
