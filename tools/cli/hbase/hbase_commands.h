#pragma once

#include "record/layout.h"
#include "record/wall_time.h"
#include "tools/cli/command.h"

namespace cdrstore {

Command RegionsCommand();
Command MigrateCommand();
Command ImportHbaseCommand();
Command SqlCommand();

// Throws kInvalid, naming the command, unless the configuration's engine is HBase.
void RequireHbaseEngine(const Invocation& invocation, std::string_view command);

// Throws kInvalid unless it is YYYYMM.
Month RequireMonth(std::string_view text);

// The one that --layout names, or the configuration's first.
const Layout& ChosenLayout(const Invocation& invocation);

// A row key as HBase's shell shows it, with \xNN for each byte that is not printable ASCII.
std::string PrintableKey(std::string_view key);

}  // namespace cdrstore
