// The commands that make copies of the store, and the one that brings it back.
#include "base/text.h"
#include "service/operations/backup.h"
#include "service/operations/export.h"
#include "service/operations/postgres_copy.h"
#include "service/operations/restore.h"
#include "service/service.h"
#include "tools/cli/operations/operations_commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/query/request_options.h"
#include "tools/cli/store_lock.h"

namespace cdrstore {
namespace {

ExitCode RunExport(Invocation& invocation) {
  const std::string compression = invocation.arguments.Text("--compression", "zstd");
  if (compression != "zstd" && compression != "gzip") {
    throw Error(ErrorKind::kInvalid, "--compression is zstd or gzip");
  }
  const Request period = ReadPeriod(invocation);
  const Month month = Month::Of(ParseCompactTime(period.from).value());
  ExportReport report;
  RunAudited(invocation, "export", period, [&] {
    report = ExportMonth(*invocation.service, month,
                         invocation.Resolve(invocation.arguments.Text("DIR")),
                         compression == "zstd" ? Compression::kZstd : Compression::kGzip,
                         ProgressBar(invocation, "Exporting").progress());
    return report.records;
  });
  if (report.records == 0) {
    invocation.err.Print("{} has no records, so nothing was written.\n", month.yyyymm);
  } else {
    invocation.err.Print("Exported {} records to {} ({} files, {}).\n", report.records,
                         Printable(report.folder.native()), report.files,
                         FormatBytes(report.bytes));
  }
  return ExitCode::kDone;
}

void RequireEmbeddedEngine(const Config& config) {
  if (config.storage.engine == EngineKind::kRocksDb) return;
  throw Error(ErrorKind::kInvalid,
              "a store on HBase is backed up and restored with HBase's own snapshots; see "
              "docs/operations.md");
}

ExitCode RunBackup(Invocation& invocation) {
  RequireEmbeddedEngine(*invocation.config);
  const std::filesystem::path folder = invocation.Resolve(invocation.arguments.Text("DIR"));
  BackupReport report;
  RunAudited(invocation, "backup", {}, [&] {
    uint64_t records = 0;
    for (const auto& [month, stored] : invocation.service->store().ReadLedger().StoredByMonth()) {
      records += stored;
    }
    report = BackUp(*invocation.service, folder, invocation.arguments.Has("--quick"),
                    ProgressBar(invocation, "Backing up").progress());
    return records;
  });
  invocation.err.Print("Backed up to {}: {} files, {}; {} of them were new, {}.\n",
                       Printable(folder.native()), report.files, FormatBytes(report.bytes),
                       report.copied_files, FormatBytes(report.copied_bytes));
  return ExitCode::kDone;
}

void PrintRestoreReport(Invocation& invocation, const RestoreReport& report, bool replayed) {
  Output& err = invocation.err;
  err.Print("Restored the backup of {}: {} files, {}.\n",
            StoreTime(report.backed_up_at, *invocation.config), report.files,
            FormatBytes(report.bytes));
  for (const std::filesystem::path& path : report.renamed) {
    err.Print("Another file had its name, so one was restored as {}.\n", Printable(path.native()));
  }
  if (report.replay.last_change_at != 0) {
    err.Print("Replayed {} files and {} withdrawals or replacements, up to {}.\n",
              report.replay.loads, report.replay.removals,
              StoreTime(report.replay.last_change_at, *invocation.config));
  } else if (replayed) {
    err.Write("The journal has nothing after it.\n");
  }
  for (const std::string& name : report.replay.skipped) {
    err.Print("Missing, to be loaded again: {}\n", Printable(name));
  }
}

ExitCode RunRestore(Invocation& invocation) {
  const Config& config = *invocation.config;
  RequireEmbeddedEngine(config);
  const RestoreOptions options{.replay = invocation.arguments.Has("--replay"),
                               .skip_missing = invocation.arguments.Has("--skip-missing")};
  if (options.skip_missing && !options.replay) {
    throw Error(ErrorKind::kInvalid, "--skip-missing goes with --replay");
  }
  ActAsOwnerOf(config.storage.path);
  const std::optional<StoreLock> lock = StoreLock::TryTake(config.storage.path);
  if (!lock) {
    throw Error(ErrorKind::kFailed, "{} is in use; stop cdrstore and move that store away first",
                config.storage.path.native());
  }
  const RestoreReport report = Restore(config, invocation.Resolve(invocation.arguments.Text("DIR")),
                                       options, ProgressBar(invocation, "Restoring").progress(),
                                       ProgressBar(invocation, "Replaying").progress());
  PrintRestoreReport(invocation, report, options.replay);
  return report.replay.skipped.empty() ? ExitCode::kDone : ExitCode::kRejects;
}

ExitCode RunSyncPostgres(Invocation& invocation) {
  const std::string& url = invocation.config->operations.postgres.url;
  if (url.empty()) throw Error(ErrorKind::kInvalid, "postgres.url is not set");
  uint64_t rows = 0;
  RunAudited(invocation, "sync-postgres", {}, [&] {
    PostgresConnection database(url, invocation.stop);
    return rows = UpdatePostgresCopy(database, invocation.service->store(), *invocation.config,
                                     ProgressBar(invocation, "Copying").progress())
                      .rows;
  });
  invocation.err.Print("The PostgreSQL copy is up to date; {} rows were sent.\n", rows);
  return ExitCode::kDone;
}

}  // namespace

Command ExportCommand() {
  return {"export",
          "Write a month as compressed files that Hive and `load` can read",
          {{.name = "DIR", .help = "The files go to DIR/month=YYYYMM", .required = true},
           {.name = "--month", .value = "YYYYMM", .help = "The month", .required = true},
           {"--compression", "zstd|gzip", "How the files are compressed (default: zstd)"}},
          RunExport};
}

Command BackupCommand() {
  return {"backup",
          "Make or update a verified backup, with rejects and audit trail",
          {{.name = "DIR", .help = "A new or empty folder, or an earlier backup", .required = true},
           {"--quick", "", "Check only what is copied now, not the store and the earlier backup"}},
          RunBackup};
}

Command RestoreCommand() {
  return {"restore",
          "Make a new store from a backup",
          {{.name = "DIR", .help = "The backup", .required = true},
           {"--replay", "", "Also bring back what came after it, from the archive and journal"},
           {"--skip-missing", "", "Replay without the files that are gone, and list them"}},
          RunRestore,
          NeedsNoStore};
}

Command SyncPostgresCommand() {
  return {"sync-postgres", "Bring the PostgreSQL copy up to date now", {}, RunSyncPostgres};
}

}  // namespace cdrstore
