#pragma once

#include <chrono>
#include <optional>

#include "storage/engine.h"
#include "storage/hbase/shared_log.h"

namespace cdrstore::hbase {

// The tables as of one change. HBase has no snapshots, and another server may remove the rows of
// a load that was withdrawn since. It announces that kNotice ahead, and a scan that could have
// been overtaken looks for the announcement after each page, and fails rather than fall short.
class PinnedTables final : public Tables {
 public:
  static constexpr std::chrono::milliseconds kNotice{500};

  // `current_at` is a moment at which the log still ended at that change.
  PinnedTables(Catalog& catalog, std::shared_ptr<const uint64_t> change_number,
               std::optional<SharedLog::Instant> current_at)
      : catalog_(catalog), change_number_(std::move(change_number)), current_at_(current_at) {}

  std::unique_ptr<RowCursor> ScanSubscriber(Month month,
                                            const SubscriberRange& range) const override;
  std::vector<std::unique_ptr<RowCursor>> ScanMonth(Month month, size_t parts) const override;
  std::vector<MonthUsage> Usage() const override;

  // Throws kUnavailable unless all that was read of the month so far is whole.
  void CheckNotOvertaken(Month month) const;
  Catalog& catalog() const { return catalog_; }

 private:
  Catalog& catalog_;
  std::shared_ptr<const uint64_t> change_number_;
  std::optional<SharedLog::Instant> current_at_;
};

}  // namespace cdrstore::hbase
