#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "storage/engine.h"
#include "storage/load_table.h"
#include "storage/rocksdb/catalog.h"
#include "storage/rocksdb/pack_policy.h"

namespace cdrstore {

// Decides what upkeep is due and does it. Steps that run at once never share a run. Thread-safe.
class Packer {
 public:
  Packer(Catalog& catalog, const StorageSettings& settings)
      : catalog_(catalog), settings_(settings) {}

  // Packing keeps out of the way from the one call to the other.
  void LoadStarted() { ++open_loads_; }
  void LoadEnded();

  // As Engine::Tidy.
  bool Step(const LoadTable& loads, TidyEffort effort, const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    Runs runs;
    bool discard = false;  // Nothing in them is of use.
  };

  Pace PaceFor(TidyEffort effort) const;
  Job Plan(const Runs& month, const LoadTable& loads, TidyEffort effort);
  uint64_t DeadRows(const Run& run, const LoadTable& loads);
  void Perform(Job job, const LoadTable& loads, const Progress& progress);

  Catalog& catalog_;
  const StorageSettings& settings_;
  std::atomic<int> open_loads_ = 0;
  std::atomic<Clock::time_point> last_load_ = Clock::now();

  std::mutex mutex_;
  std::condition_variable job_ended_;
  std::set<uint64_t> busy_runs_;
  uint64_t dead_rows_as_of_ = 0;  // The change that this count by run is good for.
  std::map<uint64_t, uint64_t> dead_rows_;
};

}  // namespace cdrstore
