#include "storage/retention.h"

#include <algorithm>

#include "base/log.h"
#include "record/time_parser.h"
#include "storage/store.h"

namespace cdrstore {
namespace {

// A month counts once it holds more than one record for every hundred of the largest month.
constexpr uint64_t kStrayShare = 100;

Month MonthAt(int64_t unix_seconds, const StorageSettings& settings) {
  return Month::Of(TimeParser(settings.time_zone).FromUnix(unix_seconds));
}

}  // namespace

std::optional<Month> CurrentMonth(const std::map<Month, uint64_t>& stored, Month clock,
                                  Month created) {
  uint64_t stray = 1;
  for (const auto& [month, records] : stored) stray = std::max(stray, records / kStrayShare);
  std::optional<Month> current;
  for (const auto& [month, records] : stored) {
    if (month <= clock && records > (month <= created ? 0 : stray)) current = month;
  }
  return current;
}

std::optional<Month> CurrentMonth(Store& store) {
  const Ledger& ledger = store.ReadLedger();
  Month created;
  ledger.ReadChanges(0, [&](const Change& first) {
    created = MonthAt(first.time, store.settings());
    return false;
  });
  return CurrentMonth(ledger.StoredByMonth(), MonthAt(UnixNow(), store.settings()), created);
}

Month OldestMonthAccepted(Store& store) {
  const Month expired_before = store.ReadLedger().loads()->earliest_kept();
  const int kept = store.settings().retention_months;
  if (kept == 0) return expired_before;
  // The clock alone may reject records, because rejects can be retried.
  const Month current = CurrentMonth(store).value_or(MonthAt(UnixNow(), store.settings()));
  return std::max(expired_before, current.Plus(-kept));
}

Month EarliestKept(Store& store, const LoadTable& loads, Month asked) {
  const bool before_all = loads.months().empty() || asked < loads.months().front();
  return before_all && store.settings().retention_months > 0 ? OldestMonthAccepted(store)
                                                             : loads.earliest_kept();
}

void ApplyRetention(Store& store) {
  const int kept = store.settings().retention_months;
  if (kept == 0) return;
  const std::optional<Month> current = CurrentMonth(store);
  if (!current) return;
  const Month earliest = current->Plus(-kept);
  const auto change = store.Commit(nullptr, [&](const Ledger& ledger) -> std::optional<Change> {
    const auto loads = ledger.loads();
    if (loads->months().empty() || loads->months().front() >= earliest ||
        loads->earliest_kept() >= earliest) {
      return std::nullopt;
    }
    return Change{.actor = "retention", .expire_before = earliest};
  });
  if (change) Log(LogLevel::kInfo, "the months before {} have expired", earliest.yyyymm);
}

}  // namespace cdrstore
