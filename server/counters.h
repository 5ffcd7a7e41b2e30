#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <string_view>

#include "server/query_server.h"

namespace cdrstore {

// What the replies of all connections add up to. Thread-safe.
class ReplyCounters {
 public:
  void CountOutcome(std::string_view outcome);
  void CountRows(uint64_t rows) { rows_ += rows; }
  void CountLatency(std::chrono::nanoseconds latency);
  void CopyTo(ServerStats& stats) const;

 private:
  static constexpr auto kOutcomes = std::to_array<std::string_view>(
      {"ok", "abandoned", "E400", "E401", "E403", "E404", "E410", "E413", "E429", "E503", "E500"});

  std::array<std::atomic<uint64_t>, kOutcomes.size()> outcomes_{};
  std::array<std::atomic<uint64_t>, ServerStats::kLatencySeconds.size() + 1> latencies_{};
  std::atomic<uint64_t> latency_nanoseconds_ = 0;
  std::atomic<uint64_t> rows_ = 0;
};

}  // namespace cdrstore
