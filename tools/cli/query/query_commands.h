#pragma once

#include "tools/cli/command.h"

namespace cdrstore {

Command QueryCommand();
Command AuditCommand();

}  // namespace cdrstore
