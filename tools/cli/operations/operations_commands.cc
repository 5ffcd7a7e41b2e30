#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> OperationsCommands() { return {}; }

}  // namespace cdrstore
