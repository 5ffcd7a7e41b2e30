#include "service/operations/replay.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "config/config.h"
#include "ingest/loader.h"
#include "ingest/read_again.h"
#include "service/operations/journal.h"

namespace cdrstore {
namespace {

constexpr size_t kMissingFilesNamed = 20;

// The changes after the store's last, which the journal must have too.
std::vector<Change> ChangesToReplay(const std::filesystem::path& journal, const Ledger& ledger) {
  if (!std::filesystem::exists(journal)) {
    throw Error(ErrorKind::kFailed,
                "there is no journal at {}; check ingest.archive and backup.journal, or restore "
                "without --replay",
                journal.string());
  }
  const uint64_t last = ledger.loads()->change_number();
  bool follows = false;
  std::vector<Change> changes;
  ReadJournal(journal, [&](Change change) {
    if (change.number == last) follows = ChangeMark(change) == ChangeMark(ledger, last);
    if (change.number > last) changes.push_back(std::move(change));
  });
  if (!follows) {
    throw Error(ErrorKind::kFailed,
                "the journal {} does not go on from this backup: it is older, or was written after "
                "another restore; restore without --replay",
                journal.string());
  }
  return changes;
}

// The loads whose records are still there after the last change.
std::set<LoadId> LoadsThatLast(const std::vector<Change>& changes) {
  Month earliest_kept;
  for (const Change& change : changes)
    earliest_kept = std::max(earliest_kept, change.expire_before);
  std::set<LoadId> lasting;
  for (const Change& change : changes) {
    for (const LedgerEntry& entry : change.added) {
      if (entry.state == LoadState::kLoaded &&
          entry.stored_by_month.lower_bound(earliest_kept) != entry.stored_by_month.end()) {
        lasting.insert(entry.id);
      }
    }
    for (const Removal& removal : change.removed) lasting.erase(removal.id);
  }
  return lasting;
}

std::vector<LedgerEntry*> FindMissing(const IngestSettings& settings, std::vector<Change>& changes,
                                      const std::set<LoadId>& needed) {
  std::vector<LedgerEntry*> missing;
  for (Change& change : changes) {
    for (LedgerEntry& entry : change.added) {
      if (needed.contains(entry.id) && !FindContent(settings, entry)) missing.push_back(&entry);
    }
  }
  return missing;
}

[[noreturn]] void FailForMissing(const std::vector<LedgerEntry*>& missing) {
  std::string list;
  for (size_t i = 0; i < std::min(missing.size(), kMissingFilesNamed); ++i) {
    list += fmt::format("\n  {} {}", missing[i]->id, Printable(missing[i]->location));
  }
  throw Error(ErrorKind::kFailed,
              "{} of the files to replay are gone; put them back, or go on without them with "
              "--skip-missing:{}",
              missing.size(), list);
}

void MarkAsMissing(LedgerEntry& entry) {
  entry.state = LoadState::kRefused;
  entry.note = "missing when the store was restored; send it again";
  entry.read = entry.stored = entry.duplicate = entry.rejected = 0;
  entry.stored_by_month.clear();
}

void ReplayChange(const Config& config, Loader& loader, Change& change,
                  const std::set<LoadId>& needed, const Progress& progress) {
  const auto is_needed = [&](const LedgerEntry& entry) { return needed.contains(entry.id); };
  std::vector<LedgerEntry> entries;
  std::copy_if(change.added.begin(), change.added.end(), std::back_inserter(entries), is_needed);
  std::unique_ptr<Staging> staging;
  if (!entries.empty()) {
    staging = loader.store().BeginStaging({progress.stop});
    loader.StageAgain(config.ingest, entries, *staging, {progress.stop});
  }
  // A layout that was corrected since may have changed the counts.
  auto staged = entries.begin();
  for (LedgerEntry& entry : change.added) {
    if (is_needed(entry)) entry = std::move(*staged++);
  }
  loader.store().Commit(staging.get(), [&](const Ledger&) { return change; });
}

}  // namespace

ReplayReport Replay(const Config& config, Store& store, bool skip_missing,
                    const Progress& progress) {
  std::vector<Change> changes = ChangesToReplay(JournalPath(config, store), store.ReadLedger());
  std::set<LoadId> needed = LoadsThatLast(changes);
  ReplayReport report;
  const std::vector<LedgerEntry*> missing = FindMissing(config.ingest, changes, needed);
  if (!missing.empty() && !skip_missing) FailForMissing(missing);
  for (LedgerEntry* entry : missing) {
    MarkAsMissing(*entry);
    needed.erase(entry->id);
    report.skipped.push_back(entry->name);
  }

  Loader loader(store);
  for (size_t i = 0; i < changes.size(); ++i) {
    progress.Report(i, changes.size());
    ReplayChange(config, loader, changes[i], needed, progress);
    report.loads += changes[i].added.size();
    report.removals += changes[i].removed.size();
    report.last_change_at = changes[i].time;
  }
  return report;
}

}  // namespace cdrstore
