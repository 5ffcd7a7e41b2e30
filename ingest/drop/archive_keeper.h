#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "base/progress.h"
#include "config/ingest_settings.h"
#include "storage/store.h"

namespace cdrstore {

// Looks after the archive's daily folders. It compresses files, deletes days past the retention,
// and hands back to the drop directory any file that a writer went on with after it was archived.
class ArchiveKeeper {
 public:
  // `checkpoint` is called between small steps. It may wait for a better moment, or throw.
  ArchiveKeeper(Store& store, std::function<void()> checkpoint);

  // One pass. It does nothing while another server is at it.
  void Sweep(const IngestSettings& settings);

 private:
  bool SweepDay(const IngestSettings& settings, const std::filesystem::path& day);
  bool SweepRound(const IngestSettings& settings, const std::string& round);
  bool Compress(const std::filesystem::path& path);

  Store& store_;
  std::function<void()> checkpoint_;
  // For the rounds of days that are not yet marked as finished: when to look at each again.
  std::map<std::string, std::chrono::milliseconds> due_at_age_;
};

}  // namespace cdrstore
