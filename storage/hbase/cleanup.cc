#include "storage/hbase/cleanup.h"

#include <algorithm>

#include "base/log.h"
#include "base/threads.h"
#include "storage/hbase/pinned_tables.h"
#include "storage/store.h"

namespace cdrstore::hbase {
namespace {

using namespace std::chrono_literals;

// The clean-up's row in the ledger table. Two of its cells hold a number as their version, of
// which HBase keeps the highest: the last change dealt with, and the earliest month kept by then.
constexpr const char* kCleanupKey = "cleanup";
constexpr const char* kThroughCell = "through";
constexpr const char* kKeptCell = "kept";
// Who is scanning a table for rows to delete, and since when; so that the others need not.
constexpr const char* kTurnCell = "turn";

// What one call has a region server look through, so that it answers within seconds.
constexpr uint64_t kRowsPerSlice = 2'000'000;
constexpr size_t kLoadsPerScan = 5000;

uint64_t VersionOf(const StoredRow& row, std::string_view qualifier) {
  const Cell* cell = row.Find(qualifier);
  return cell != nullptr ? cell->version : 0;
}

// The loads that no snapshot has ever shown. Rows of the others go when the log removes them.
LoadsByMonth NeverShown(const Ledger& ledger, const std::vector<Attempt>& attempts) {
  const auto table = ledger.loads();
  LoadsByMonth hidden;
  std::set<LoadId> ids;
  for (const Attempt& attempt : attempts) {
    for (const auto& [month, loads] : attempt.loads) {
      for (const LoadId load : loads) {
        if (table->IsVisible(load)) continue;
        hidden[month].insert(load);
        ids.insert(load);
      }
    }
  }
  if (ids.empty()) return hidden;
  const auto once_shown = [&](const LoadSummary& load) {
    return ids.contains(load.id) && load.state != LoadState::kRefused &&
           load.state != LoadState::kRepeat;
  };
  for (const LoadSummary& load : ledger.Summaries(once_shown)) {
    for (auto& [month, loads] : hidden) loads.erase(load.id);
  }
  std::erase_if(hidden, [](const auto& month) { return month.second.empty(); });
  return hidden;
}

}  // namespace

struct Cleanup::Removals {
  uint64_t through = 0;
  uint64_t last_removal = 0;  // The last of those changes that removed anything.
  LoadsByMonth loads;
  Month earliest_kept;
};

bool Cleanup::Run(Store& store, TidyEffort effort, const Progress& progress) {
  if (effort == TidyEffort::kRelief) return false;
  const bool background = effort == TidyEffort::kBackground;
  std::unique_lock lock(mutex_, std::try_to_lock);
  while (!lock) {
    if (background) return false;
    progress.ThrowIfStopped();
    (void)lock.try_lock_for(100ms);
  }
  const HbaseSettings& settings = catalog_.settings();
  if (background) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return false;
    next_look_ = now + std::min<std::chrono::milliseconds>(settings.cleanup_delay / 2, 30s);
    if (!IsOurTurn()) return false;
  }
  const bool settled = SettleAttempts(store, progress);
  return FollowLog(store, background ? settings.cleanup_delay : 0ms, progress) || settled;
}

bool Cleanup::IsOurTurn() {
  const StoredRow row = catalog_.client().Get(catalog_.ledger_table(), kCleanupKey);
  const Cell* turn = row.Find(kTurnCell);
  return turn == nullptr || turn->value.empty() || turn->value == token_ ||
         UnixNow() * 1000 - turn->version > catalog_.settings().write_timeout.count();
}

void Cleanup::SetTurn(const std::string& token) {
  catalog_.client().Put(catalog_.ledger_table(), {kCleanupKey, {{kTurnCell, token}}});
}

bool Cleanup::SettleAttempts(Store& store, const Progress& progress) {
  std::vector<Attempt> attempts = attempts_.List();
  std::erase_if(attempts, [&](const Attempt& attempt) {
    return attempt.state == Attempt::State::kOpen &&
           attempt.idle < catalog_.settings().abandon_after;
  });
  if (attempts.empty()) return false;

  // The abort is recorded first, and the attempt is settled when a later step finds it so.
  bool any_open = false;
  for (const Attempt& attempt : attempts) {
    if (attempt.state != Attempt::State::kOpen) continue;
    attempts_.Record(attempt.row.key, {}, Attempt::State::kAborted);
    any_open = true;
  }
  if (any_open) {
    next_look_ = {};
    return true;
  }

  // This takes the log number that a commit still on its way would need: see TableStaging::Commit.
  if (std::any_of(attempts.begin(), attempts.end(), [](const Attempt& attempt) {
        return attempt.state == Attempt::State::kAborted;
      })) {
    store.Commit(nullptr, [](const Ledger&) { return Change{.actor = "cleanup"}; });
  }
  DeleteRows(store, NeverShown(store.ReadLedger(), attempts), progress);
  attempts_.Forget(attempts);
  return true;
}

Cleanup::Removals Cleanup::FindRemovals(Store& store, uint64_t after,
                                        std::chrono::milliseconds delay) const {
  const Ledger& ledger = store.ReadLedger();
  // A snapshot that is pinned from here on shows at least the last change.
  const uint64_t published = ledger.loads()->change_number();
  const uint64_t limit = std::min(published, oldest_pin_());
  Removals removals{.through = after};
  if (after >= limit) return removals;
  std::set<LoadId> removed;
  ledger.ReadChanges(after, [&](const Change& change) {
    const bool removes = !change.removed.empty() || change.expire_before != Month();
    if (removes && delay > 0ms && std::chrono::seconds(UnixNow() - change.time) < delay) {
      return false;
    }
    removals.through = change.number;
    if (removes) removals.last_removal = change.number;
    for (const Removal& removal : change.removed) removed.insert(removal.id);
    removals.earliest_kept = std::max(removals.earliest_kept, change.expire_before);
    return change.number < limit;
  });
  if (removed.empty()) return removals;
  ledger.ForEach([&](const LoadSummary& load) { return removed.contains(load.id); },
                 [&](const LedgerEntry& entry) {
                   for (const auto& [month, count] : entry.stored_by_month) {
                     removals.loads[month].insert(entry.id);
                   }
                 });
  return removals;
}

bool Cleanup::FollowLog(Store& store, std::chrono::milliseconds delay, const Progress& progress) {
  const StoredRow done = catalog_.client().Get(catalog_.ledger_table(), kCleanupKey);
  const uint64_t after = VersionOf(done, kThroughCell);
  const Removals removals = FindRemovals(store, after, delay);
  const Month kept =
      std::max(removals.earliest_kept, Month{static_cast<uint32_t>(VersionOf(done, kKeptCell))});
  // Also finds a table that a late load made again after its month had expired.
  std::vector<Month> expired = kept == Month() ? std::vector<Month>() : catalog_.Months();
  std::erase_if(expired, [&](Month month) { return month >= kept; });
  if (removals.through == after && expired.empty()) return false;

  if (removals.last_removal > 0) {
    for (const auto& [month, loads] : removals.loads) {
      catalog_.AnnounceRemoval(month, removals.last_removal);
    }
    for (const Month month : expired) catalog_.AnnounceRemoval(month, removals.last_removal);
    SleepFor(PinnedTables::kNotice * 11 / 10, progress.stop);
    progress.ThrowIfStopped();
  }
  for (const Month month : expired) {
    catalog_.Drop(month);
    Log(LogLevel::kInfo, "dropped the expired table {}", catalog_.TableOf(month));
  }
  DeleteRows(store, removals.loads, progress);
  catalog_.client().Put(
      catalog_.ledger_table(),
      {kCleanupKey,
       {{kThroughCell, "", static_cast<int64_t>(removals.through)}, {kKeptCell, "", kept.yyyymm}}});
  return true;
}

void Cleanup::DeleteRows(Store& store, const LoadsByMonth& loads, const Progress& progress) {
  if (loads.empty()) return;
  std::map<Month, uint64_t> sizes = store.ReadLedger().StoredByMonth();
  const std::vector<Month> months = catalog_.Months();
  for (const auto& [month, ids] : loads) {
    if (!std::binary_search(months.begin(), months.end(), month)) continue;
    catalog_.PrepareForWrites(month);
    const uint64_t slices = sizes[month] / kRowsPerSlice + 1;
    for (uint64_t slice = 0; slice < slices; ++slice) {
      progress.Report(slice, slices);
      DeleteFromSlice(month, catalog_.keys().Slice(slice, slices), ids, progress);
    }
    Log(LogLevel::kInfo, "removed the rows of {} loads that do not count from {}", ids.size(),
        catalog_.TableOf(month));
  }
  SetTurn("");
}

void Cleanup::DeleteFromSlice(Month month, const KeyRange& slice, const std::set<LoadId>& loads,
                              const Progress& progress) {
  const std::string table = catalog_.TableOf(month);
  Scan scan{.range = slice,
            .limit = 4000,
            .all_versions = true,
            .payload_only = true,
            .keys_only = true,
            .bulk = true};
  const auto remove = [&](std::vector<StoredRow>& rows) {
    progress.ThrowIfStopped();
    SetTurn(token_);
    // What is deleted does not rest on a filter's behaviour alone.
    for (StoredRow& row : rows) {
      std::erase_if(row.cells, [&](const Cell& cell) { return !loads.contains(cell.version); });
    }
    catalog_.client().DeleteCells(table, rows);
  };
  for (const LoadId load : loads) {
    scan.only_versions.push_back(load);
    if (scan.only_versions.size() < kLoadsPerScan && load != *loads.rbegin()) continue;
    catalog_.client().ReadAll(table, scan, remove);
    scan.only_versions.clear();
  }
}

}  // namespace cdrstore::hbase
