#include "service/operations/month_scan.h"

#include <algorithm>
#include <atomic>

#include "base/threads.h"
#include "storage/retention.h"

namespace cdrstore {

void ScanMonths(Store& store, const Snapshot& snapshot, std::span<const Month> months,
                size_t threads, const Progress& progress,
                const std::function<void(MonthPart&)>& read) {
  std::map<Month, uint64_t> stored = store.ReadLedger().StoredByMonth();
  uint64_t total = 0;
  for (const Month month : months) total += stored[month];
  std::atomic<uint64_t> done = 0;
  const auto report = [&](uint64_t more) { progress.Report(std::min(done += more, total), total); };
  for (const Month month : months) {
    progress.ThrowIfStopped();
    std::vector<RecordCursor> parts = ScanMonthRecords(snapshot, month, threads);
    RunInParallel(parts.size(), threads, [&](size_t index) {
      MonthPart part(month, std::move(parts[index]), report);
      read(part);
    });
  }
}

std::vector<Month> MonthsBetween(Store& store, const Snapshot& snapshot, WallTime from,
                                 WallTime to) {
  const Month asked = Month::Of(std::min(from == kEarliestTime ? to : from, to));
  const Month earliest = EarliestKept(store, *snapshot.loads, asked);
  if (asked < earliest) {
    throw Error(ErrorKind::kExpired,
                "the period reaches into an expired month; the earliest kept is {}",
                earliest.yyyymm);
  }
  std::vector<Month> months = snapshot.loads->months();
  std::erase_if(months, [&](Month month) { return month.Last() < from || month.First() > to; });
  return months;
}

}  // namespace cdrstore
