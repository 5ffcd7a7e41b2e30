#pragma once

#include "tools/cli/command.h"

namespace cdrstore {

Command GenerateCommand();

}  // namespace cdrstore
