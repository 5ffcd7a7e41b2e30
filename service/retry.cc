#include "service/retry.h"

#include "base/text.h"
#include "ingest/folders.h"
#include "ingest/read_again.h"
#include "ingest/verdict.h"
#include "storage/store.h"

namespace cdrstore {

LoadSource SourceForRetry(const IngestSettings& settings, const LedgerEntry& entry) {
  LoadSource source{settings.rejects / entry.rejects_file, entry.name, entry.splitting.layout,
                    entry.rejects_file};
  if (entry.state == LoadState::kRefused) {
    source = SourceOf(settings, entry);
  } else if (FileStamp::Of(source.path)) {
    source.lines_of = std::make_shared<LedgerEntry>(entry);
  } else {
    throw Error(ErrorKind::kFailed, "the rejected lines of file {} are no longer at {}", entry.id,
                Printable(source.path.native()));
  }
  // The correction may be a new layout. The lines of a zip no longer show what was in it.
  const bool was_zipped = source.lines_of && entry.name.ends_with(".zip");
  if (!was_zipped && MatchLayout(settings.layouts, entry.name) != nullptr) source.layout.clear();
  source.retry_of = entry.id;
  return source;
}

void Retry(Loader& loader, const IngestSettings& settings, std::span<const LoadSource> sources,
           LoadOptions options, const Progress& progress) {
  options.on_commit = [&, report = options.on_commit](const Change& change) {
    if (report) report(change);
    PendingSyncs syncs;
    for (const LedgerEntry& entry : change.added) {
      const std::filesystem::path from = settings.rejects / entry.location;
      const std::filesystem::path to = RootOf(settings, entry) / entry.location;
      if (from != to && FileStamp::Of(from)) MoveFile(from, to, syncs);
    }
    syncs.Sync();
  };
  loader.Load(settings, sources, options, progress);
}

void Dismiss(Store& store, std::span<const LedgerEntry> entries, const std::string& actor,
             const std::string& reason) {
  if (entries.empty()) return;
  const LoadId first = store.ReserveLoadIds(entries.size());
  store.Commit(nullptr, [&](const Ledger& ledger) {
    Change change{.actor = actor};
    for (const LedgerEntry& entry : entries) {
      RequireOpenReject(ledger, entry.name, entry.id);
      change.added.push_back(
          {.id = first + change.added.size(),
           .name = entry.name,
           .note = fmt::format("dismissed by {}{}{}", actor, reason.empty() ? "" : ": ", reason),
           .splitting = entry.splitting,
           .started_at = UnixNow(),
           .retry_of = entry.id,
           .lines_only = true});
    }
    return change;
  });
}

}  // namespace cdrstore
