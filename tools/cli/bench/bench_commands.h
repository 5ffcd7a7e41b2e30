#pragma once

#include "tools/cli/command.h"

namespace cdrstore {

Command GenerateCommand();
Command BenchCommand();

}  // namespace cdrstore
