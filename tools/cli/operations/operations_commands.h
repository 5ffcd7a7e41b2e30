#pragma once

#include "tools/cli/command.h"

namespace cdrstore {

Command StatusCommand();
Command StatsCommand();
Command ExportCommand();
Command BackupCommand();
Command RestoreCommand();
Command SyncPostgresCommand();
Command ManualCommand();
Command CompletionCommand();

// Real time, in Unix seconds, as the store's wall clock showed it.
std::string StoreTime(int64_t unix_seconds, const Config& config);

}  // namespace cdrstore
