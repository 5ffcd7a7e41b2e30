#include "service/operations/postgres_copy.h"

#include <algorithm>
#include <unordered_set>

#include "base/log.h"
#include "config/config.h"
#include "ingest/read_again.h"
#include "service/operations/journal.h"
#include "service/operations/month_scan.h"
#include "service/operations/postgres_tables.h"
#include "storage/retention.h"

namespace cdrstore {
namespace {

// One row in this many that come from a file is looked up in the store.
constexpr uint64_t kRowsPerSample = 4096;

// New months are read from the store. A load into a month that is already there is read from its
// own file, so that its cost does not grow with the month; failing that, from the store too.
class CopyUpdate {
 public:
  CopyUpdate(PostgresConnection& database, Store& store, const Config& config,
             const Progress& progress)
      : database_(database),
        store_(store),
        config_(config),
        progress_(progress),
        tables_(database, config.operations.postgres.schema),
        snapshot_(store.TakeSnapshot()),
        ledger_(store.ReadLedger()) {}

  CopyReport Run() {
    const CopyPosition position = tables_.Position();
    CheckHistory(position);
    const std::set<Month> present = tables_.Months();
    const std::set<Month> wanted = WantedMonths();
    std::set_intersection(present.begin(), present.end(), wanted.begin(), wanted.end(),
                          std::inserter(followed_, followed_.end()));
    if (!present.empty()) FollowChanges(position.change_number);
    for (const auto& [month, loads] : to_find_in_store_) CopyFromStore(month, &loads);
    for (const Month month : wanted) {
      if (present.contains(month)) continue;
      tables_.CreateMonth(month);
      CopyFromStore(month, nullptr);
      tables_.AttachMonth(month);
    }
    // Last, because it locks readers out until the commit.
    for (const Month month : present) {
      if (!wanted.contains(month)) tables_.DropMonth(month);
    }
    const uint64_t number = snapshot_.loads->change_number();
    tables_.Commit({StoreId(store_), number, ChangeMark(ledger_, number)});
    return {number, rows_};
  }

 private:
  void CheckHistory(const CopyPosition& position) const {
    if (position.store_id.empty()) return;
    const bool same_store = position.store_id == StoreId(store_);
    if (same_store && ChangeMark(ledger_, position.change_number) == position.change_mark) return;
    throw Error(ErrorKind::kFailed,
                "the PostgreSQL schema {} holds {}, and is left alone; once you need nothing from "
                "it, drop it or set another postgres.schema",
                config_.operations.postgres.schema,
                same_store ? "changes that this store lacks" : "the copy of another store");
  }

  std::set<Month> WantedMonths() const {
    const std::vector<Month>& months = snapshot_.loads->months();
    if (months.empty()) return {};
    const Month latest = CurrentMonth(store_).value_or(months.back());
    const Month first = latest.Plus(1 - config_.operations.postgres.months);
    return {std::lower_bound(months.begin(), months.end(), first), months.end()};
  }

  void FollowChanges(uint64_t after) {
    std::vector<LoadId> added;
    std::vector<LoadId> removed;
    ledger_.ReadChanges(after, [&](const Change& change) {
      if (change.number > snapshot_.loads->change_number()) return false;
      for (const LedgerEntry& entry : change.added) {
        if (snapshot_.loads->IsVisible(entry.id)) added.push_back(entry.id);
      }
      for (const Removal& removal : change.removed) removed.push_back(removal.id);
      return true;
    });
    for (const LoadId load : removed) tables_.RemoveLoad(load);
    for (size_t i = 0; i < added.size(); ++i) {
      progress_.Report(i, added.size());
      FollowLoad(ledger_.Find(added[i]).value());
    }
  }

  void FollowLoad(const LedgerEntry& entry) {
    std::vector<Month> months;
    for (const auto& [month, records] : entry.stored_by_month) {
      if (followed_.contains(month)) months.push_back(month);
    }
    if (months.empty()) return;
    if (CopyFromFile(entry, months)) {
      if (entry.duplicate > 0) tables_.RemoveRepeatedRows(entry.id);
      tables_.NoteLoad(entry);
      return;
    }
    tables_.RemoveLoad(entry.id);
    for (const Month month : months) to_find_in_store_[month].insert(entry.id);
  }

  // False, with some rows perhaps copied, if the file is gone or does not give what was stored.
  bool CopyFromFile(const LedgerEntry& entry, const std::vector<Month>& months) {
    bool whole = true;
    uint64_t rows = 0;
    database_.BeginCopy("sdetail");
    try {
      ReadAgain(config_.ingest, store_.settings(), entry, [&](const Row& row) {
        if (!std::binary_search(months.begin(), months.end(), Month::Of(row.time))) return;
        if (rows++ % kRowsPerSample == 0) RequireStored(row);
        database_.Copy(row, entry.id);
      });
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kUnavailable || error.kind() == ErrorKind::kCancelled) throw;
      Log(LogLevel::kDebug, "copying load {} from the store: {}", entry.id, error.what());
      whole = false;
    }
    database_.EndCopy();
    if (whole) rows_ += rows;
    return whole;
  }

  // A layout that was changed since the load could give the same counts and yet other keys.
  void RequireStored(const Row& row) const {
    progress_.ThrowIfStopped();
    RecordCursor stored =
        ScanRecords(snapshot_, {{std::string(row.subscriber), row.time, row.time}});
    while (const Row* candidate = stored.Next()) {
      if (SameRecord(*candidate, row)) return;
    }
    throw Error(ErrorKind::kFailed, "its layout has changed");
  }

  // Copies the rows of `only` these loads, or of all.
  void CopyFromStore(Month month, const std::unordered_set<LoadId>* only) {
    std::unordered_set<LoadId> met;
    database_.BeginCopy(month.TableName());
    ScanMonths(store_, snapshot_, {&month, 1}, /*threads=*/1, progress_, [&](MonthPart& part) {
      while (const Row* row = part.Next()) {
        for (const LoadId load : part.loads()) {
          if (only != nullptr && !only->contains(load)) continue;
          database_.Copy(*row, load);
          met.insert(load);
          ++rows_;
        }
      }
    });
    database_.EndCopy();
    for (const LoadId load : met) tables_.NoteLoad(ledger_.Find(load).value());
  }

  PostgresConnection& database_;
  Store& store_;
  const Config& config_;
  const Progress& progress_;
  PostgresTables tables_;
  // Taken once the tables are ours, so that it is no older than what another server copied.
  const Snapshot snapshot_;
  const Ledger& ledger_;
  std::set<Month> followed_;  // In the copy already, and staying there.
  std::map<Month, std::unordered_set<LoadId>> to_find_in_store_;
  uint64_t rows_ = 0;
};

}  // namespace

CopyReport UpdatePostgresCopy(PostgresConnection& database, Store& store, const Config& config,
                              const Progress& progress) {
  return CopyUpdate(database, store, config, progress).Run();
}

}  // namespace cdrstore
