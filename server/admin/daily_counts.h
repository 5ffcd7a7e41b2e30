#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "service/operations/statistics.h"

namespace cdrstore {

// Records by day and type, for the console. Counting reads a whole month, so it happens in the
// background, one month at a time, only while somebody asks, and with long rests. Thread-safe.
class DailyCounts {
 public:
  struct Counts {
    std::shared_ptr<const Statistics> statistics;  // Null until the first count is done.
    int64_t counted_at = 0;
    std::string error;
    std::optional<double> counting;  // The share that is done of a count under way.
  };

  explicit DailyCounts(Service& service) : service_(service) {}

  // The latest counts, at once. Starts counting again if the store has changed since.
  Counts Get(Month month);

 private:
  struct Entry {
    Counts counts;
    uint64_t change_number = 0;
    std::chrono::steady_clock::time_point rest_until;
  };

  void Count(Month month, uint64_t change_number, const std::stop_token& stop);

  Service& service_;
  std::mutex mutex_;
  std::map<Month, Entry> entries_;
  std::optional<Month> counting_;
  std::atomic<double> share_done_ = 0;
  std::jthread counter_;
};

}  // namespace cdrstore
