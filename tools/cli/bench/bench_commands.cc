#include "tools/cli/bench/bench_commands.h"

namespace cdrstore {

std::vector<Command> BenchCommands() { return {GenerateCommand(), BenchCommand()}; }

}  // namespace cdrstore
