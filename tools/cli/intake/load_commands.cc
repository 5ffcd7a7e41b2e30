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
#include "tools/cli/intake/load_report.h"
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

// Runs `load` under a progress bar, and tells what became of the files.
ExitCode LoadAndReport(Invocation& invocation, LoadOptions options, size_t files,
                       const std::function<void(const LoadOptions&, const Progress&)>& load) {
  LoadReport report(invocation);
  options.on_commit = [&](const Change& change) { report.Add(change); };
  try {
    load(options, ProgressBar(invocation, "Loading").progress());
  } catch (const Error& error) {
    if (report.files() == 0) throw;
    report.Finish();
    throw Error(error.kind(),
                "{}\nonly the first {} of {} files are done; running this again is harmless",
                error.what(), report.files(), files);
  }
  return report.Finish();
}

ExitCode LoadSources(Invocation& invocation, std::span<const LoadSource> sources,
                     LoadOptions options) {
  return LoadAndReport(invocation, std::move(options), sources.size(),
                       [&](const LoadOptions& all, const Progress& progress) {
                         invocation.service->loader().Load(invocation.config->ingest, sources, all,
                                                           progress);
                       });
}

}  // namespace

ExitCode RunLoad(Invocation& invocation) {
  const std::vector<LoadSource> sources = SourceArguments(invocation, "PATH");
  if (invocation.arguments.Has("--dry-run")) return RunDryLoad(invocation, sources);
  return LoadSources(invocation, sources, OptionArguments(invocation));
}

ExitCode RunReplace(Invocation& invocation) {
  LoadOptions options = OptionArguments(invocation);
  options.replace = IdArguments(invocation);
  options.reason = invocation.arguments.Text("--reason");
  const std::vector<LoadSource> sources = SourceArguments(invocation, "--with");
  if (sources.empty()) throw Error(ErrorKind::kFailed, "nothing was changed: --with names no file");
  return LoadSources(invocation, sources, options);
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
  const ExitCode code = LoadAndReport(
      invocation, OptionArguments(invocation), sources.size(),
      [&](const LoadOptions& options, const Progress& progress) {
        Retry(invocation.service->loader(), invocation.config->ingest, sources, options, progress);
      });
  return sources.size() < open.size() ? ExitCode::kRejects : code;
}

}  // namespace cdrstore
