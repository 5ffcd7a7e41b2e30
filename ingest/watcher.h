#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "config/ingest_settings.h"
#include "ingest/loader.h"

namespace cdrstore {

struct WatcherStats {
  uint64_t backlog_files = 0;  // In the drop directory or being loaded.
  uint64_t backlog_bytes = 0;
  int64_t oldest_waiting_since = 0;  // Unix seconds; 0 if nothing waits.
  std::string paused;                // Why files cannot be loaded now; empty if they can.
  LoadTotals totals;                 // Loads by command included.
};

// Loads the files that arrive in the drop directory and moves them to the archive, which it also
// compresses and expires. Several may share one drop directory. Thread-safe.
class Watcher {
 public:
  // Creates the folders, or throws, and starts.
  Watcher(Loader& loader, IngestSettings settings);
  // Finishes the files in hand, or gives them up for the next start if that takes too long.
  ~Watcher();

  // Takes effect from the next round. Never throws: trouble shows as `paused`.
  void Reconfigure(IngestSettings settings);
  WatcherStats Stats() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace cdrstore
