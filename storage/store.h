#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "config/storage_settings.h"
#include "storage/engine.h"
#include "storage/ledger.h"
#include "storage/row_batch.h"

namespace cdrstore {

// The store at one moment. Cheap to copy, thread-safe, and must not outlive its Store. It keeps
// replaced files on disk, so do not hold one for long.
struct Snapshot {
  std::shared_ptr<const LoadTable> loads;
  std::shared_ptr<const Tables> tables;
};

// Records and their ledger, on any engine. Thread-safe.
//
// Every row names the load that brought it, and is visible while the log says that this load is
// loaded. So a file is stored by staging its rows and committing one change, and is withdrawn or
// replaced by committing another.
class Store {
 public:
  // While this property is set the store is only partly there, and its value says why.
  static constexpr const char* kUnfinished = "unfinished";
  enum class Opening { kOnlyIfWhole, kEvenIfUnfinished };

  // Creates the store if it is new. Throws kInvalid if it was made with another zone or country,
  // and kFailed if with an unknown format.
  Store(std::unique_ptr<Engine> engine, StorageSettings settings,
        Opening opening = Opening::kOnlyIfWhole);
  ~Store();

  // Sees every change that was committed before the call, by any process.
  Snapshot TakeSnapshot();
  // Likewise.
  const Ledger& ReadLedger();

  // The first of `count` consecutive new ids.
  LoadId ReserveLoadIds(size_t count);

  // Waits while packing is too far behind. Throws kUnavailable if the disk is nearly full.
  std::unique_ptr<Staging> BeginStaging(const Progress& progress = {});

  // Durably commits the change that `decide` returns, with the rows of `staging` (which may be
  // null), and returns it; or does nothing if `decide` returns nothing. No other change comes
  // between the ledger that `decide` sees and its own: it is called again if one did. Throws
  // kFailed if a removal names a load that is not loaded.
  using Decision = std::function<std::optional<Change>(const Ledger&)>;
  std::optional<Change> Commit(Staging* staging, const Decision& decide);

  // Calls `observer` after each commit of this process, in order, before Commit returns. It must
  // neither throw nor commit. Register observers before anything is committed.
  void Observe(std::function<void(const Change&)> observer);

  // Packs and reclaims space in the background until the store is destroyed.
  void StartUpkeep();
  // Finishes that work now.
  void Pack(const Progress& progress);

  // Throws kInvalid unless `settings` name the zone and country that the store was made with.
  void CheckFixedSettings(const StorageSettings& settings) const;

  const StorageSettings& settings() const { return settings_; }
  // 32 random bytes, made with the store and the same on all its servers.
  const std::string& secret() const { return secret_; }
  Engine& engine() { return *engine_; }

 private:
  void CatchUp();
  void CreateIfNew();
  void RunUpkeep(const std::stop_token& stop);

  std::unique_ptr<Engine> engine_;
  StorageSettings settings_;
  Ledger ledger_;
  std::string secret_;
  std::mutex commit_mutex_;
  std::vector<std::function<void(const Change&)>> observers_;
  std::vector<std::jthread> upkeep_;
};

// Sorts `batch`, writes it to `staging`, and clears it. Threads may share a staging.
void Stage(RowBatch& batch, Staging& staging);

// Throws kUnavailable, naming the folder, unless its disk has `bytes` free.
void RequireFreeSpace(const std::filesystem::path& folder, uint64_t bytes);

}  // namespace cdrstore
