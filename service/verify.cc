#include "service/verify.h"

#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>

#include "base/threads.h"
#include "storage/scan.h"

namespace cdrstore {
namespace {

using RecordsByLoad = boost::unordered_flat_map<LoadId, uint64_t>;

// What one part of a month holds.
struct PartCount {
  RecordsByLoad by_load;
  MonthBalance balance;
  uint64_t misplaced = 0;

  void AddOverlap(std::pair<LoadId, LoadId> files, uint64_t records) {
    auto& overlaps = balance.overlaps;
    if (overlaps.size() < MonthBalance::kMostOverlaps || overlaps.contains(files)) {
      overlaps[files] += records;
    }
  }

  void Add(const PartCount& other) {
    for (const auto& [id, records] : other.by_load) by_load[id] += records;
    for (const auto& [files, records] : other.balance.overlaps) AddOverlap(files, records);
    balance.visible += other.balance.visible;
    balance.overlap += other.balance.overlap;
    misplaced += other.misplaced;
  }
};

class Verifier {
 public:
  Verifier(Store& store, std::optional<Month> only, const Progress& progress)
      : store_(store), snapshot_(store.TakeSnapshot()), only_(only), progress_(progress) {}

  Verification Run() {
    const bool ledger_is_sound = NoteDamage([&] { ReadLedger(); });
    NoteDamage([&] { store_.engine().VerifyChecksums(); });
    for (auto& [month, expected] : expected_) {
      expected.balance.month = month;
      if (ledger_is_sound) NoteDamage([&, &wanted = expected] { CheckMonth(wanted); });
    }
    return std::move(result_);
  }

 private:
  bool NoteDamage(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kDamaged) throw;
      result_.faults.emplace_back(error.what());
      return false;
    }
  }

  void ReadLedger() {
    if (only_) expected_[*only_];
    const auto brought_records = [](const LoadSummary& load) {
      return load.stored + load.rejected > 0;
    };
    store_.ReadLedger().ForEach(brought_records, [&](const LedgerEntry& entry) {
      progress_.ThrowIfStopped();
      const bool visible = snapshot_.loads->IsVisible(entry.id);
      if (!visible && entry.state == LoadState::kLoaded) return;  // Committed since the snapshot.
      uint64_t in_months = 0;
      for (const auto& [month, records] : entry.stored_by_month) {
        in_months += records;
        if (month < snapshot_.loads->earliest_kept() || month != only_.value_or(month)) continue;
        PartCount& expected = expected_[month];
        expected.balance.stored += records;
        (visible ? expected.by_load[entry.id] : expected.balance.withdrawn) += records;
        total_ += visible ? records : 0;
      }
      if (in_months != entry.stored ||
          entry.read != entry.stored + entry.duplicate + entry.rejected) {
        result_.faults.push_back(fmt::format("the counts of file {} do not add up", entry.id));
      }
    });
  }

  PartCount CountPart(RecordCursor records, Month month) {
    constexpr uint64_t kReportEvery = 1 << 16;
    const WallTime first = month.First();
    const WallTime last = month.Last();
    PartCount count;
    while (const Row* row = records.Next()) {
      const std::span<const LoadId> loads = records.loads();
      for (const LoadId id : loads) ++count.by_load[id];
      for (const LoadId id : loads.subspan(1)) count.AddOverlap({loads.front(), id}, 1);
      count.balance.overlap += loads.size() - 1;
      count.misplaced += row->time < first || row->time > last ? 1 : 0;
      if (++count.balance.visible % kReportEvery == 0)
        progress_.Report(done_ += kReportEvery, total_);
    }
    return count;
  }

  void CheckMonth(const PartCount& expected) {
    const Month month = expected.balance.month;
    std::vector<RecordCursor> parts = ScanMonthRecords(snapshot_, month, 4 * CoreCount());
    PartCount found{.balance = expected.balance};
    std::mutex mutex;
    RunInParallel(parts.size(), CoreCount(), [&](size_t part) {
      const PartCount count = CountPart(std::move(parts[part]), month);
      const std::lock_guard lock(mutex);
      found.Add(count);
    });
    std::map<LoadId, std::pair<uint64_t, uint64_t>> counts;
    for (const auto& [id, records] : expected.by_load) counts[id].first = records;
    for (const auto& [id, records] : found.by_load) counts[id].second = records;
    for (const auto& [id, count] : counts) {
      if (count.first == count.second) continue;
      result_.faults.push_back(
          fmt::format("{}: the ledger has {} records of file {}, but {} are there", month.yyyymm,
                      count.first, id, count.second));
    }
    if (found.misplaced > 0) {
      result_.faults.push_back(
          fmt::format("{}: {} records belong to another month", month.yyyymm, found.misplaced));
    }
    found.balance.files = expected.by_load.size();
    result_.months.push_back(std::move(found.balance));
  }

  Store& store_;
  Snapshot snapshot_;
  std::optional<Month> only_;
  const Progress& progress_;
  std::map<Month, PartCount> expected_;
  uint64_t total_ = 0;
  std::atomic<uint64_t> done_ = 0;
  Verification result_;
};

}  // namespace

Verification Verify(Store& store, std::optional<Month> only, const Progress& progress) {
  return Verifier(store, only, progress).Run();
}

}  // namespace cdrstore
