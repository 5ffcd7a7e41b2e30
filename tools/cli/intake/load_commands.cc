#include <fcntl.h>

#include <algorithm>

#include "base/utf8.h"
#include "config/config.h"
#include "ingest/folders.h"
#include "ingest/ledger_lookup.h"
#include "ingest/open_rejects.h"
#include "ingest/verdict.h"
#include "service/retry.h"
#include "service/service.h"
#include "service/withdraw.h"
#include "tools/cli/intake/intake.h"
#include "tools/cli/progress_bar.h"

namespace cdrstore {
namespace {

std::vector<LoadSource> SourceArguments(const Invocation& invocation, const std::string& option) {
  const std::vector<Layout>& layouts = invocation.config->ingest.layouts;
  const std::string layout = invocation.arguments.Text("--layout");
  if (!layout.empty() && FindLayout(layouts, layout) == nullptr) {
    throw Error(ErrorKind::kInvalid, "there is no layout named {}", layout);
  }
  std::vector<LoadSource> sources;
  for (const std::string& argument : invocation.arguments.All(option)) {
    const std::filesystem::path path = invocation.Resolve(argument);
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
      for (const std::string& name : ListFilesBelow(path)) {
        if (!IsMarkerName(name, layouts)) sources.push_back({path / name, name, layout});
      }
      continue;
    }
    const File readable(path, O_RDONLY | O_NONBLOCK);
    // These name something else in the server that may be running the command.
    const bool own_stream = path.native().starts_with("/dev/std") ||
                            path.native().starts_with("/dev/fd/") ||
                            path.native().starts_with("/proc/self/");
    if (own_stream || !FileStamp::Of(path)) {
      throw Error(ErrorKind::kFailed, "{} is not a regular file; save it as one first", argument);
    }
    sources.push_back({path, path.filename(), layout});
  }
  return sources;
}

LoadOptions OptionArguments(const Invocation& invocation) {
  LoadOptions options{.actor = invocation.user, .again = invocation.arguments.Has("--again")};
  options.confirm = [](const LoadSource& source, const std::string& stamp) {
    if (FileStamp::Matches(source.path, stamp)) return true;
    throw Error(ErrorKind::kFailed, "{} changed while it was read; load it when it is complete",
                source.path.native());
  };
  return options;
}

void ReportEntry(Output& err, const IngestSettings& settings, const LedgerEntry& entry) {
  const std::string file = fmt::format("file {} ({})", entry.id, Legible(entry.name));
  if (entry.state != LoadState::kLoaded) {
    err.Print("{}: {}: {}\n", file, StateName(entry.state), Legible(entry.note));
  } else if (!entry.note.empty()) {
    err.Print("{}: {}\n", file, entry.note);
  }
  for (const auto& [reason, lines] : entry.rejected_by_reason) {
    err.Print("{}: {} rejected: {}\n", file, lines, reason);
  }
  if (entry.rejected == 0) return;
  err.Print("{}: the lines are in {}\n", file,
            Legible((settings.rejects / entry.rejects_file).native()));
}

ExitCode ReportLoad(Invocation& invocation, const std::vector<LedgerEntry>& entries) {
  const IngestSettings& settings = invocation.config->ingest;
  LedgerEntry sum;
  std::map<LoadState, size_t> files;
  for (const LedgerEntry& entry : entries) {
    ReportEntry(invocation.err, settings, entry);
    ++files[entry.state];
    sum.read += entry.read;
    sum.stored += entry.stored;
    sum.duplicate += entry.duplicate;
    sum.rejected += entry.rejected;
  }
  const std::string outcome =
      entries.size() == 1
          ? fmt::format("file {} {}", entries[0].id, StateName(entries[0].state))
          : fmt::format("{} files loaded, {} repeated, {} refused", files[LoadState::kLoaded],
                        files[LoadState::kRepeat], files[LoadState::kRefused]);
  invocation.err.Print("{}: {} read, {} stored, {} duplicate, {} rejected\n", outcome, sum.read,
                       sum.stored, sum.duplicate, sum.rejected);
  if (invocation.arguments.Has("--json")) {
    const TimeParser clock(invocation.config->storage.time_zone);
    JsonList json(invocation.out);
    for (const LedgerEntry& entry : entries) PrintEntryJson(entry, settings, clock, json);
    json.Finish();
  }
  return sum.rejected + files[LoadState::kRefused] > 0 ? ExitCode::kRejects : ExitCode::kDone;
}

ExitCode LoadAndReport(Invocation& invocation, std::span<const LoadSource> sources,
                       LoadOptions options) {
  std::vector<LedgerEntry> entries;
  std::vector<Removal> removals;
  size_t committed = 0;
  options.on_commit = [&](const Change& change) {
    committed += change.added.size();
    removals.insert(removals.end(), change.removed.begin(), change.removed.end());
  };
  try {
    const ProgressBar bar(invocation, "Loading");
    entries = invocation.service->loader().Load(invocation.config->ingest, sources, options,
                                                bar.progress());
  } catch (const Error& error) {
    if (committed == 0) throw;
    throw Error(error.kind(),
                "{}\nthe first {} of {} files are done; loading them again is harmless",
                error.what(), committed, sources.size());
  }
  for (const Removal& removal : removals) {
    invocation.err.Print("file {} is replaced by file {}\n", removal.id,
                         removal.replaced_by.front());
  }
  return ReportLoad(invocation, entries);
}

}  // namespace

ExitCode RunLoad(Invocation& invocation) {
  const std::vector<LoadSource> sources = SourceArguments(invocation, "PATH");
  if (invocation.arguments.Has("--dry-run")) return RunDryLoad(invocation, sources);
  return LoadAndReport(invocation, sources, OptionArguments(invocation));
}

ExitCode RunReplace(Invocation& invocation) {
  LoadOptions options = OptionArguments(invocation);
  options.replace = IdArguments(invocation);
  options.reason = invocation.arguments.Text("--reason");
  const std::vector<LoadSource> sources = SourceArguments(invocation, "--with");
  if (sources.empty()) throw Error(ErrorKind::kFailed, "nothing was changed: --with names no file");
  return LoadAndReport(invocation, sources, options);
}

ExitCode RunWithdraw(Invocation& invocation) {
  for (const LoadId id : Withdraw(invocation.service->store(), IdArguments(invocation),
                                  invocation.user, invocation.arguments.Text("--reason"))) {
    invocation.err.Print("file {} withdrawn\n", id);
  }
  return ExitCode::kDone;
}

ExitCode RunRetry(Invocation& invocation) {
  Store& store = invocation.service->store();
  const Ledger& ledger = store.ReadLedger();
  const std::vector<LoadId> ids = IdArguments(invocation);
  std::vector<LedgerEntry> open = ids.empty() ? OpenRejects(ledger) : std::vector<LedgerEntry>();
  for (const LoadId id : ids) {
    RequireOpenReject(ledger, open.emplace_back(RequireEntry(ledger, id)).name, id);
  }
  if (invocation.arguments.Has("--dismiss")) {
    if (ids.empty()) throw Error(ErrorKind::kInvalid, "--dismiss needs the ids of files");
    Dismiss(store, open, invocation.user, invocation.arguments.Text("--reason"));
    return ExitCode::kDone;
  }
  std::vector<LoadSource> sources;
  for (const LedgerEntry& entry : open) {
    try {
      sources.push_back(SourceForRetry(invocation.config->ingest, entry));
    } catch (const Error& error) {
      if (!ids.empty()) throw;
      invocation.err.Print("{}\n", Legible(error.what()));
    }
  }
  std::vector<LedgerEntry> entries;
  {
    const ProgressBar bar(invocation, "Retrying");
    entries = Retry(invocation.service->loader(), invocation.config->ingest, sources,
                    OptionArguments(invocation), bar.progress());
  }
  const ExitCode code = ReportLoad(invocation, entries);
  return sources.size() < open.size() ? ExitCode::kRejects : code;
}

}  // namespace cdrstore
