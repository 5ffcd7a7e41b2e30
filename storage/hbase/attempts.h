#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "record/row.h"
#include "storage/hbase/catalog.h"

namespace cdrstore::hbase {

using LoadsByMonth = std::map<Month, std::set<LoadId>>;

// A staging's row in the ledger table. It names the loads and months before any of their rows is
// written, so that whatever a dead process left can be found.
struct Attempt {
  enum class State {
    kOpen,     // May still commit.
    kAborted,  // Will not begin a commit, but one may be on its way.
    kCommitted,
  };

  StoredRow row;
  State state = State::kAborted;
  LoadsByMonth loads;
  std::chrono::milliseconds idle{};  // Since its last sign of life.
};

// All attempts of a store. Thread-safe.
class Attempts {
 public:
  explicit Attempts(Catalog& catalog) : catalog_(catalog) {}

  // Returns the key of a new attempt, which is not stored until Record.
  std::string Begin();
  // This process no longer works on it.
  void End(const std::string& key);

  // Adds loads, sets the state if one is given, and counts as a sign of life.
  void Record(const std::string& key, const LoadsByMonth& loads,
              std::optional<Attempt::State> state = std::nullopt);
  bool IsOpen(const std::string& key);

  // The stored attempts, but for those that this process is working on.
  std::vector<Attempt> List();
  void Forget(const std::vector<Attempt>& attempts);

 private:
  Catalog& catalog_;
  std::mutex mutex_;
  std::set<std::string> running_;
};

}  // namespace cdrstore::hbase
