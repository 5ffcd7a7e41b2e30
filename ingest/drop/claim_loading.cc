#include "ingest/drop/claim_loading.h"

#include <future>

#include "base/log.h"
#include "base/text.h"
#include "ingest/drop/writers.h"
#include "ingest/ledger_lookup.h"
#include "storage/store.h"

namespace cdrstore {
namespace {

void LogOutcome(const Change& change) {
  uint64_t stored = 0;
  for (const LedgerEntry& entry : change.added) {
    stored += entry.stored;
    const std::string file = fmt::format("file {} ({})", entry.id, Printable(entry.name));
    if (entry.state == LoadState::kRefused) {
      Log(LogLevel::kWarning, "{} is refused: {}", file, entry.note);
    } else if (entry.state == LoadState::kRepeat) {
      Log(LogLevel::kInfo, "{} is a repeat: {}", file, entry.note);
    } else if (entry.rejected > 0) {
      Log(LogLevel::kWarning, "{} has {} rejected lines, such as: {}", file, entry.rejected,
          entry.rejected_by_reason.begin()->first);
    }
  }
  for (const Removal& removal : change.removed) {
    Log(LogLevel::kInfo, "file {} is replaced: {}", removal.id, removal.reason);
  }
  const LedgerEntry& first = change.added.front();
  Log(LogLevel::kInfo, "stored {} records from {}{}", stored, Printable(first.name),
      change.added.size() > 1 ? fmt::format(" and {} more files", change.added.size() - 1) : "");
}

void PutAway(const IngestSettings& settings, const Claim& claim, const LedgerEntry& entry,
             PendingSyncs& syncs) {
  const std::filesystem::path path = claim.folder() / entry.name;
  if (FileStamp::Matches(path, entry.stamp)) {
    MoveFile(path, RootOf(settings, entry) / entry.location, syncs);
  }
}

// Puts away what is committed and unchanged, and returns the names that can be read now.
std::vector<std::string> ResumeClaim(Store& store, const IngestSettings& settings,
                                     const Claim& claim, const std::vector<std::string>& names,
                                     PendingSyncs& syncs) {
  const auto committed = EntriesPutIn(store.ReadLedger(), claim.destination(), names);
  const auto settle = std::chrono::ceil<std::chrono::seconds>(settings.settle).count();
  std::vector<std::string> unread;
  WriterProbe probe;
  for (const std::string& name : names) {
    const std::filesystem::path path = claim.folder() / name;
    const Writers writers = probe.Probe(path);
    const auto stamp = FileStamp::Of(path);
    if (!stamp || writers == Writers::kSome) continue;
    const auto entry = committed.find(name);
    if (entry != committed.end() && entry->second.stamp == stamp->ToString()) {
      PutAway(settings, claim, entry->second, syncs);
    } else if (writers == Writers::kNone || std::abs(UnixNow() - stamp->modified_at()) > settle) {
      unread.push_back(name);
    }
  }
  return unread;
}

}  // namespace

void LoadClaim(Loader& loader, const IngestSettings& settings, Claim& claim, bool inherited,
               const Progress& progress) {
  const std::filesystem::path destination = claim.destination();
  PendingSyncs moves;
  std::vector<std::string> names = claim.Names();
  std::erase_if(names, [&](const std::string& name) {
    return IsMarkerName(name, settings.layouts) &&
           MoveFile(claim.folder() / name, settings.archive / destination / name, moves);
  });
  if (inherited) names = ResumeClaim(loader.store(), settings, claim, names, moves);

  std::vector<LoadSource> sources;
  sources.reserve(names.size());
  for (const std::string& name : names) {
    sources.push_back(
        {.path = claim.folder() / name, .name = name, .location = destination / name});
  }
  // The archive is to hold what the ledger says, even if the writer synced nothing.
  const std::shared_future<void> synced =
      std::async(std::launch::async, [&] { claim.Sync(names); });
  LoadOptions options{.actor = "watcher"};
  options.before_commit = [&] { synced.get(); };
  options.confirm = [](const LoadSource& source, const std::string& stamp) {
    return AskForWriters(source.path) != Writers::kSome && FileStamp::Matches(source.path, stamp);
  };
  options.on_commit = [&](const Change& change) {
    LogOutcome(change);
    for (const LedgerEntry& entry : change.added) PutAway(settings, claim, entry, moves);
  };
  loader.Load(settings, sources, options, progress);
  moves.Sync();
}

}  // namespace cdrstore
