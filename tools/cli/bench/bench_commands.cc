#include "tools/cli/command.h"

namespace cdrstore {

std::vector<Command> BenchCommands() { return {}; }

}  // namespace cdrstore
