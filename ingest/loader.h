#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "config/ingest_settings.h"
#include "ingest/load_source.h"

namespace cdrstore {

class Staging;
class Store;

struct LoadOptions {
  std::string actor;
  bool again = false;  // Load content that was withdrawn or replaced.
  // These loads are replaced by the sources, in one commit. If any source is refused, or they
  // hold no records, the call throws kFailed and changes nothing.
  std::vector<LoadId> replace;
  std::string reason;  // For the replacement.
  // Called before each commit. It may throw, to commit nothing.
  std::function<void()> before_commit;
  // Called once a file is read, with its stamp from before. If false, it gets no ledger entry.
  std::function<bool(const LoadSource&, const std::string& stamp)> confirm;
  // Called after each commit. If set, it gets the entries, and Load returns none.
  std::function<void(const Change&)> on_commit;
};

// What this process has loaded since it started.
struct LoadTotals {
  std::map<LoadState, uint64_t> files;  // Loaded, repeat and refused.
  uint64_t stored = 0;
  uint64_t duplicate = 0;
  uint64_t rejected = 0;
  uint64_t content_bytes = 0;
  int64_t last_load_at = 0;  // Unix seconds; 0 if none yet.
};

// Reads files into a store on all cores, within half of storage.memory. Make one for a store.
// Thread-safe: callers take turns, a round of files at a time.
class Loader {
 public:
  explicit Loader(Store& store);
  ~Loader();

  // Returns the sources' ledger entries, in order, once they are durable and queryable. Each
  // round is one commit. What is wrong with a file is in its entry; trouble with the store or the
  // disk throws, and leaves nothing of the current round. Progress is in bytes.
  std::vector<LedgerEntry> Load(const IngestSettings& settings, std::span<const LoadSource> sources,
                                const LoadOptions& options, const Progress& progress = {});

  // Stages the rows of earlier entries again under their own ids and in their own months, and
  // writes their rejects again where these are missing. Commits nothing. If a corrected layout
  // reads more of a file than it once did, the entry's counts are updated. Throws kFailed if a file
  // is gone, has other content or yields less. One call for many entries is much the fastest.
  void StageAgain(const IngestSettings& settings, std::span<LedgerEntry> entries, Staging& staging,
                  const Progress& progress = {});

  // How much one round takes, unless a single file is larger.
  uint64_t round_bytes() const;
  static constexpr size_t kRoundFiles = 5000;

  // Gives back the memory of the batches, unless a round is running.
  void ReleaseMemory();

  // Whether a round is running.
  bool busy() const;
  LoadTotals totals() const;
  Store& store() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cdrstore
