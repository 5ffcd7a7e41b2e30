#include "service/operations/statistics.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "service/operations/month_scan.h"
#include "service/service.h"

namespace cdrstore {
namespace {

void CheckGroupCount(size_t groups) {
  if (groups > Statistics::kMaxGroups) {
    throw Error(ErrorKind::kOverLimit, "more than {} groups; ask for a shorter period or one type",
                Statistics::kMaxGroups);
  }
}

// The totals of one part of one month.
class Tally {
 public:
  Tally(const StatisticsRequest& request, Month month) : request_(request), first_(month.First()) {}

  Total& GroupOf(const Row& row) {
    const std::string_view type = request_.by_type ? row.type : std::string_view();
    auto of_type = totals_.find(type);
    if (of_type == totals_.end()) of_type = totals_.try_emplace(std::string(type)).first;
    const auto [group, is_new] = of_type->second.try_emplace(StartOf(row.time));
    if (is_new) CheckGroupCount(++groups_);
    return group->second;
  }

  void AddTo(Statistics& statistics) const {
    for (const auto& [type, by_start] : totals_) {
      for (const auto& [start, total] : by_start) statistics.groups[{start, type}].Merge(total);
    }
    CheckGroupCount(statistics.groups.size());
  }

 private:
  WallTime StartOf(WallTime time) const {
    if (request_.step == TimeStep::kDay) return time - (time - first_) % kSecondsPerDay;
    if (request_.step == TimeStep::kHour) return time - (time - first_) % 3600;
    return request_.step == TimeStep::kMonth ? first_ : 0;
  }

  const StatisticsRequest& request_;
  WallTime first_;
  std::map<std::string, std::unordered_map<WallTime, Total>, std::less<>> totals_;
  size_t groups_ = 0;
};

std::unordered_set<LoadId> LoadsSince(const Ledger& ledger, int64_t time) {
  std::unordered_set<LoadId> loads;
  for (const LoadSummary& load :
       ledger.Summaries([&](const LoadSummary& load) { return load.committed_at >= time; })) {
    loads.insert(load.id);
  }
  return loads;
}

uint64_t CountFilesRemovedSince(const Ledger& ledger, const StatisticsRequest& request) {
  const auto was_loaded = [&](const LoadSummary& load) {
    return load.committed_at < *request.loaded_before &&
           (load.state == LoadState::kWithdrawn || load.state == LoadState::kReplaced);
  };
  uint64_t count = 0;
  ledger.ForEach(was_loaded, [&](const LedgerEntry& entry) {
    const auto month = entry.stored_by_month.lower_bound(Month::Of(request.from));
    if (entry.removed_at >= *request.loaded_before && month != entry.stored_by_month.end() &&
        month->first.First() <= request.to) {
      ++count;
    }
  });
  return count;
}

}  // namespace

Statistics ComputeStatistics(Service& service, const StatisticsRequest& request,
                             const Progress& progress) {
  Store& store = service.store();
  const auto config = service.config();
  const Snapshot snapshot = store.TakeSnapshot();
  Statistics statistics;
  std::unordered_set<LoadId> too_late;
  if (request.loaded_before) {
    too_late = LoadsSince(store.ReadLedger(), *request.loaded_before);
    statistics.files_removed_since = CountFilesRemovedSince(store.ReadLedger(), request);
  }
  const auto is_too_late = [&](LoadId load) { return too_late.contains(load); };

  std::mutex mutex;
  const std::vector<Month> months = MonthsBetween(store, snapshot, request.from, request.to);
  ScanMonths(store, snapshot, months, request.threads, progress, [&](MonthPart& part) {
    Tally tally(request, part.month());
    Measurer measurer(*config);
    while (const Row* row = part.Next()) {
      if (row->time < request.from || row->time > request.to) continue;
      if (!request.type.empty() && row->type != request.type) continue;
      if (std::all_of(part.loads().begin(), part.loads().end(), is_too_late)) continue;
      if (request.with_measures) {
        measurer.Add(*row, *snapshot.loads->Find(row->load), tally.GroupOf(*row));
      } else {
        ++tally.GroupOf(*row).count;
      }
    }
    const std::lock_guard lock(mutex);
    tally.AddTo(statistics);
  });
  return statistics;
}

}  // namespace cdrstore
