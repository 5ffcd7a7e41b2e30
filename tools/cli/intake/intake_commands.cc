#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> IntakeCommands() { return {}; }

}  // namespace cdrstore
