#include "storage/engines/migration.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "base/serial.h"
#include "base/text.h"
#include "base/threads.h"
#include "storage/engines/open_store.h"
#include "storage/scan.h"

namespace cdrstore {
namespace {

using Properties = std::map<std::string, std::string>;

// The target's log notes how far the migration has come, as numbers of the source's changes: for
// the log itself, and for each month.
constexpr std::string_view kProgressPrefix = "migration.";
constexpr const char* kLogProgress = "migration.log";
constexpr const char* kUnfinishedMessage =
    "this store is the target of a migration that has not finished; run `cdrstore migrate` again";

std::string MonthProgress(Month month) {
  return fmt::format("{}{}", kProgressPrefix, month.yyyymm);
}

uint64_t ProgressOf(const std::string& property) {
  return ParseInteger<uint64_t>(property).value_or(0);
}

struct TargetLog {
  uint64_t length = 0;
  Properties properties;
};

TargetLog ReadTargetLog(Engine& engine) {
  TargetLog log;
  engine.ReadLog(0, [&](std::string_view bytes) {
    ++log.length;
    for (auto& [key, value] : Deserialize<Change>(bytes).properties) log.properties[key] = value;
    return true;
  });
  return log;
}

class Migration {
 public:
  Migration(Store& source, const Progress& progress)
      : source_(source),
        snapshot_(source.TakeSnapshot()),
        through_(snapshot_.loads->change_number()),
        progress_(progress) {}

  // False if the target is a finished copy of the source as it stands.
  bool CopyLog(Engine& target) {
    TargetLog log = ReadTargetLog(target);
    const uint64_t copied = ProgressOf(log.properties[kLogProgress]);
    if (log.length > 0) {
      if (copied == 0 || copied > through_ || log.properties["secret"] != source_.secret()) {
        throw Error(ErrorKind::kInvalid,
                    "the target is already a store of its own; name a new storage.path or "
                    "storage.hbase.namespace, and run no other command on it first");
      }
      if (log.properties[Store::kUnfinished].empty()) {
        if (!SourceChangedAfter(copied)) return false;
        throw Error(ErrorKind::kInvalid,
                    "the migration to this target is over, and the source has changed since; "
                    "load those files into the target, or migrate to a new one");
      }
    }
    source_.ReadLedger().ReadChanges(0, [&](const Change& change) {
      progress_.ThrowIfStopped();
      NoteLoads(change);
      if (change.number > copied) AppendCopy(target, change, ++log.length);
      return change.number < through_;
    });
    return true;
  }

  void CopyRows(Store& target) {
    std::map<Month, std::vector<MonthOfLoad>> missing;
    for (const Month month : snapshot_.loads->months()) {
      const uint64_t copied = ProgressOf(target.ReadLedger().Property(MonthProgress(month)));
      for (const MonthOfLoad& load : loads_[month]) {
        if (load.added_in <= copied) continue;
        missing[month].push_back(load);
        total_rows_ += load.rows;
      }
    }
    for (const auto& [month, loads] : missing) CopyMonth(target, month, loads);
  }

  void Finish(Store& target) {
    if (SourceChangedAfter(through_)) {
      throw Error(ErrorKind::kFailed,
                  "the source changed during the migration; stop loading and run it again, which "
                  "copies only the difference");
    }
    Note(target, nullptr, {{Store::kUnfinished, ""}});
  }

  MigrationReport report() const { return {changes_, months_, rows_}; }

 private:
  struct MonthOfLoad {
    LoadId id;
    uint64_t added_in;
    uint64_t rows;
  };

  static void Note(Store& target, Staging* staging, const Properties& properties) {
    target.Commit(staging, [&](const Ledger&) {
      return Change{.actor = "migrate", .properties = properties};
    });
  }

  bool SourceChangedAfter(uint64_t number) {
    bool changed = false;
    source_.ReadLedger().ReadChanges(number, [&](const Change& change) {
      changed = !change.added.empty() || !change.removed.empty() || change.expire_before != Month();
      return !changed;
    });
    return changed;
  }

  void NoteLoads(const Change& change) {
    for (const LedgerEntry& entry : change.added) {
      if (!snapshot_.loads->IsVisible(entry.id)) continue;
      for (const auto& [month, rows] : entry.stored_by_month) {
        loads_[month].push_back({entry.id, change.number, rows});
      }
    }
  }

  void AppendCopy(Engine& target, Change change, uint64_t number) {
    // The source may itself have come from a migration.
    std::erase_if(change.properties,
                  [](const auto& property) { return property.first.starts_with(kProgressPrefix); });
    change.properties.erase(Store::kUnfinished);
    if (number == 1) change.properties[Store::kUnfinished] = kUnfinishedMessage;
    change.properties[kLogProgress] = std::to_string(change.number);
    change.number = number;
    if (!target.Append(number, Serialize(change), nullptr)) {
      throw Error(ErrorKind::kFailed, "another process is writing to the target");
    }
    ++changes_;
  }

  void CopyMonth(Store& target, Month month, const std::vector<MonthOfLoad>& loads) {
    std::set<LoadId> wanted;
    uint64_t expected = 0;
    for (const MonthOfLoad& load : loads) {
      wanted.insert(load.id);
      expected += load.rows;
    }
    const uint64_t rows_before = rows_;
    const auto staging = target.BeginStaging(progress_);
    std::vector<RecordCursor> parts = ScanMonthRecords(snapshot_, month, CoreCount());
    RunInParallel(parts.size(), CoreCount(),
                  [&](size_t part) { CopyPart(parts[part], wanted, *staging); });
    if (rows_ - rows_before != expected) {
      throw Error(ErrorKind::kDamaged,
                  "{} of the source has {} rows where its ledger counts {}; run `cdrstore verify`",
                  month.TableName(), rows_ - rows_before, expected);
    }
    Note(target, staging.get(), {{MonthProgress(month), std::to_string(through_)}});
    ++months_;
  }

  void CopyPart(RecordCursor& records, const std::set<LoadId>& wanted, Staging& staging) {
    RowBatch batch(std::max<size_t>(source_.settings().memory_bytes / 4 / CoreCount(), 1 << 20));
    uint64_t batched = 0;
    const auto stage = [&] {
      Stage(batch, staging);
      progress_.Report(rows_ += std::exchange(batched, 0), total_rows_);
    };
    while (const Row* record = records.Next()) {
      progress_.ThrowIfStopped();
      Row row = *record;
      for (const LoadId load : records.loads()) {
        if (!wanted.contains(load)) continue;
        row.load = load;
        while (!batch.Add(row)) stage();
        ++batched;
      }
    }
    stage();
  }

  Store& source_;
  const Snapshot snapshot_;
  const uint64_t through_;
  const Progress& progress_;
  std::map<Month, std::vector<MonthOfLoad>> loads_;  // The visible ones.
  uint64_t changes_ = 0;
  uint64_t months_ = 0;
  uint64_t total_rows_ = 0;
  std::atomic<uint64_t> rows_ = 0;
};

}  // namespace

MigrationReport Migrate(Store& source, StorageSettings target, const Progress& progress) {
  source.CheckFixedSettings(target);
  target.hbase.has_no_readers = true;
  std::unique_ptr<Engine> engine = OpenEngine(target);
  Migration migration(source, progress);
  // The log goes first: an engine may discard rows whose load its log does not show.
  if (migration.CopyLog(*engine)) {
    Store store(std::move(engine), target, Store::Opening::kEvenIfUnfinished);
    migration.CopyRows(store);
    migration.Finish(store);
  }
  return migration.report();
}

}  // namespace cdrstore
