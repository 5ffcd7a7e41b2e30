#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> ServeCommands() { return {}; }

}  // namespace cdrstore
