#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

#include "storage/engine.h"
#include "storage/hbase/attempts.h"

namespace cdrstore::hbase {

// Removes what no query will see again: the rows of withdrawn, replaced, refused and dead loads,
// and the tables of expired months. Every step can be repeated, by any server. Thread-safe.
class Cleanup {
 public:
  // `oldest_pin` gives the earliest change that a snapshot of this process still shows.
  Cleanup(Catalog& catalog, Attempts& attempts, std::function<uint64_t()> oldest_pin)
      : catalog_(catalog), attempts_(attempts), oldest_pin_(std::move(oldest_pin)) {}

  // As Engine::Tidy. kComplete does not wait for cleanup_delay.
  bool Run(Store& store, TidyEffort effort, const Progress& progress);

 private:
  struct Removals;

  bool IsOurTurn();
  void SetTurn(const std::string& token);
  bool SettleAttempts(Store& store, const Progress& progress);
  bool FollowLog(Store& store, std::chrono::milliseconds delay, const Progress& progress);
  Removals FindRemovals(Store& store, uint64_t after, std::chrono::milliseconds delay) const;
  void DeleteRows(Store& store, const LoadsByMonth& loads, const Progress& progress);
  void DeleteFromSlice(Month month, const KeyRange& slice, const std::set<LoadId>& loads,
                       const Progress& progress);

  Catalog& catalog_;
  Attempts& attempts_;
  std::function<uint64_t()> oldest_pin_;
  const std::string token_ = NewToken();

  std::timed_mutex mutex_;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace cdrstore::hbase
