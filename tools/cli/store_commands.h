#pragma once

#include <vector>

#include "tools/cli/command.h"

namespace cdrstore {

// `check-config` and `pack`.
std::vector<Command> StoreCommands();

}  // namespace cdrstore
