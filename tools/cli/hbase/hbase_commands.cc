#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> HbaseCommands() { return {}; }

}  // namespace cdrstore
