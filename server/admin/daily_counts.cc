#include "server/admin/daily_counts.h"

#include <algorithm>

#include "service/service.h"

namespace cdrstore {
namespace {

// An open console costs at most one part in this many of a core.
constexpr int kCountingRestFactor = 20;

}  // namespace

DailyCounts::Counts DailyCounts::Get(Month month) {
  const auto loads = service_.store().ReadLedger().loads();
  if (!std::binary_search(loads->months().begin(), loads->months().end(), month)) {
    return {std::make_shared<Statistics>(), UnixNow()};
  }
  const std::lock_guard lock(mutex_);
  const Entry& entry = entries_[month];
  const uint64_t number = loads->change_number();
  if (!counting_ && (entry.change_number != number || !entry.counts.error.empty()) &&
      std::chrono::steady_clock::now() >= entry.rest_until) {
    share_done_ = 0;
    counter_ = std::jthread([=, this](const std::stop_token& stop) { Count(month, number, stop); });
    counting_ = month;
  }
  Counts counts = entry.counts;
  if (counting_ == month) counts.counting = share_done_;
  return counts;
}

void DailyCounts::Count(Month month, uint64_t change_number, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  Counts counts{.counted_at = UnixNow()};
  const Progress progress{stop, [this](uint64_t done, uint64_t total) {
                            share_done_ = static_cast<double>(done) / std::max<double>(total, 1);
                          }};
  try {
    counts.statistics = std::make_shared<Statistics>(ComputeStatistics(
        service_,
        {.from = month.First(), .to = month.Last(), .by_type = true, .with_measures = false},
        progress));
  } catch (const std::exception& error) {
    counts.error = error.what();
  }
  const auto rest = (std::chrono::steady_clock::now() - start) * kCountingRestFactor;
  const std::lock_guard lock(mutex_);
  entries_[month] = {std::move(counts), change_number, start + rest};
  counting_.reset();
}

}  // namespace cdrstore
