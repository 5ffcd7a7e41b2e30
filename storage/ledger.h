#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/ledger_entry.h"
#include "storage/load_table.h"

namespace cdrstore {

class Engine;

// What the ledger keeps in memory of each entry. The name lives as long as the store is open.
struct LoadSummary {
  LoadId id = 0;
  std::string_view name;
  LoadState state = LoadState::kLoaded;
  int64_t committed_at = 0;
  uint64_t stored = 0;
  uint64_t rejected = 0;
  LoadId retry_of = 0;
};

// An index over the engine's log of changes. Thread-safe. Lists come in the order of commit.
class Ledger {
 public:
  explicit Ledger(Engine& engine);
  ~Ledger();

  // The whole entry, read from the log.
  std::optional<LedgerEntry> Find(LoadId id) const;
  std::vector<LoadSummary> WithHash(std::string_view hash) const;
  std::vector<LoadSummary> WithName(std::string_view name) const;

  // `keep` must not call the ledger.
  using Filter = std::function<bool(const LoadSummary&)>;
  std::vector<LoadSummary> Summaries(const Filter& keep) const;
  // Reads the whole entries that `keep` picks, as they stood at the start of the call.
  void ForEach(const Filter& keep, const std::function<void(const LedgerEntry&)>& visit) const;

  // The changes after number `after` that this index has seen, in order, until `visit` says false.
  void ReadChanges(uint64_t after, const std::function<bool(const Change&)>& visit) const;

  // Empty if unset.
  std::string Property(const std::string& key) const;
  // Records by month as the loaded files count them: overlap between files counts for each.
  std::map<Month, uint64_t> StoredByMonth() const;
  LoadId highest_id() const;
  std::shared_ptr<const LoadTable> loads() const;

 private:
  friend class Store;
  struct Index;

  // Ignores a change that it has already seen.
  void Apply(const Change& change);
  // Lets loads() show what has been applied.
  void Publish();

  Engine& engine_;
  std::unique_ptr<Index> index_;
};

}  // namespace cdrstore
