#include "tools/cli/operations/operations_commands.h"

#include "config/config.h"
#include "record/time_parser.h"

namespace cdrstore {

std::vector<Command> OperationsCommands() {
  return {StatusCommand(),  StatsCommand(),        ExportCommand(), BackupCommand(),
          RestoreCommand(), SyncPostgresCommand(), ManualCommand(), CompletionCommand()};
}

std::string StoreTime(int64_t unix_seconds, const Config& config) {
  return FormatTime(TimeParser(config.storage.time_zone).FromUnix(unix_seconds));
}

}  // namespace cdrstore
