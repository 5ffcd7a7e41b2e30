#include "service/service.h"
#include "storage/engines/migration.h"
#include "tools/cli/hbase/hbase_commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/store_lock.h"

namespace cdrstore {
namespace {

ExitCode RunMigration(Invocation& invocation) {
  const std::string file = invocation.arguments.Text("--to");
  if (file.empty()) throw Error(ErrorKind::kInvalid, "--to needs a configuration file");
  const StorageSettings target = LoadConfig(file, invocation.working_directory).storage;
  Store& source = invocation.service->store();

  // A target on HBase keeps nothing in storage.path, and may well share it with the source.
  std::optional<StoreLock> lock;
  if (target.engine == EngineKind::kRocksDb) {
    lock = StoreLock::TryTake(target.path);
    if (!lock) {
      throw Error(ErrorKind::kInvalid, "{} is in use; give the target a storage.path of its own",
                  target.path.native());
    }
  }
  const MigrationReport report =
      Migrate(source, target, ProgressBar(invocation, "Migrating").progress());
  invocation.err.Print(
      "Copied {} records of {} months and {} ledger changes. The target is whole.\n", report.rows,
      report.months, report.changes);
  return ExitCode::kDone;
}

}  // namespace

Command MigrateCommand() {
  return {"migrate",
          "Copy the store, ledger included, to another engine or namespace",
          {{"--to", "FILE", "The configuration of the new store", /*required=*/true}},
          RunMigration};
}

}  // namespace cdrstore
