#pragma once

#include <functional>
#include <span>

#include "base/progress.h"
#include "storage/scan.h"

namespace cdrstore {

// A part of one month, which reports progress and honours a stop as it is read.
class MonthPart {
 public:
  // The next visible record, or null.
  const Row* Next() {
    if (++unreported_ == kReportEvery) report_(std::exchange(unreported_, 0));
    return records_.Next();
  }
  std::span<const LoadId> loads() const { return records_.loads(); }
  Month month() const { return month_; }

 private:
  friend void ScanMonths(Store&, const Snapshot&, std::span<const Month>, size_t, const Progress&,
                         const std::function<void(MonthPart&)>&);
  static constexpr uint64_t kReportEvery = 16384;

  MonthPart(Month month, RecordCursor records, std::function<void(uint64_t)> report)
      : month_(month), records_(std::move(records)), report_(std::move(report)) {}

  Month month_;
  RecordCursor records_;
  std::function<void(uint64_t)> report_;
  uint64_t unreported_ = 0;
};

// Hands every part of `months` to `read`, on up to `threads` threads that give way to queries.
void ScanMonths(Store& store, const Snapshot& snapshot, std::span<const Month> months,
                size_t threads, const Progress& progress,
                const std::function<void(MonthPart&)>& read);

// The months with records from `from` to `to`. Throws kExpired if a `from` that was given reaches
// into an expired one.
std::vector<Month> MonthsBetween(Store& store, const Snapshot& snapshot, WallTime from,
                                 WallTime to);

}  // namespace cdrstore
