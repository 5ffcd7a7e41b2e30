#include "tools/cli/bench/bench_commands.h"

namespace cdrstore {

std::vector<Command> BenchCommands() { return {GenerateCommand()}; }

}  // namespace cdrstore
