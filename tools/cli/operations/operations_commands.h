#pragma once

#include "protocol/messages.h"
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

// Runs `read`, which returns the number of its records, as one act of the audit trail.
void RunAudited(Invocation& invocation, std::string_view action, Request request,
                const std::function<uint64_t()>& read);

// Real time, in Unix seconds, as the store's wall clock showed it.
std::string StoreTime(int64_t unix_seconds, const Config& config);

}  // namespace cdrstore
