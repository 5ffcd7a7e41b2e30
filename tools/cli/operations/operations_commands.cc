#include "tools/cli/operations/operations_commands.h"

#include "config/config.h"
#include "record/time_parser.h"
#include "service/audit.h"

namespace cdrstore {

std::vector<Command> OperationsCommands() {
  return {StatusCommand(),  StatsCommand(),        ExportCommand(), BackupCommand(),
          RestoreCommand(), SyncPostgresCommand(), ManualCommand(), CompletionCommand()};
}

void RunAudited(Invocation& invocation, std::string_view action, Request request,
                const std::function<uint64_t()>& read) {
  Audited audited(*invocation.service, Caller::Owner(invocation.user), action, std::move(request));
  audited.Begin();
  try {
    audited.Count(read());
  } catch (const std::exception& error) {
    audited.Fail(error);
    throw;
  }
  audited.Finish();
}

std::string StoreTime(int64_t unix_seconds, const Config& config) {
  return FormatTime(TimeParser(config.storage.time_zone).FromUnix(unix_seconds));
}

}  // namespace cdrstore
