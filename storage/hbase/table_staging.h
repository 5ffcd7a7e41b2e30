#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

#include "storage/engine.h"
#include "storage/hbase/attempts.h"
#include "storage/hbase/shared_log.h"

namespace cdrstore::hbase {

// Puts rows straight into their tables, each with its load as the cell's version. Puts are
// idempotent, and nothing shows until the log names the load.
class TableStaging final : public Staging {
 public:
  TableStaging(Catalog& catalog, Attempts& attempts);
  ~TableStaging() override;

  void Write(Month month, RowCursor& rows) override;

  // As SharedLog::Append. Throws kUnavailable if the attempt was given up for dead.
  bool Commit(SharedLog& log, uint64_t number, std::string_view change);

 private:
  void Announce(Month month, const std::set<LoadId>& loads);

  Catalog& catalog_;
  Attempts& attempts_;
  const std::string key_;
  std::atomic<int> unfinished_writes_ = 0;  // Running or failed.
  bool committed_ = false;

  std::mutex mutex_;
  LoadsByMonth announced_;
  std::chrono::steady_clock::time_point announced_at_;
};

}  // namespace cdrstore::hbase
