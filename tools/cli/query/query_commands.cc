#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> QueryCommands() { return {}; }

}  // namespace cdrstore
