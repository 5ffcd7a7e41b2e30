#include "tools/cli/command.h"

#include "base/error.h"
#include "base/text.h"
#include "tools/cli/store_commands.h"

namespace cdrstore {

std::string Arguments::Text(const std::string& name, const std::string& fallback) const {
  const auto found = values_.find(name);
  return found == values_.end() || found->second.empty() ? fallback : found->second.back();
}

std::vector<std::string> Arguments::All(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

uint64_t Arguments::Number(const std::string& name, uint64_t fallback, uint64_t min,
                           uint64_t max) const {
  if (!Has(name)) return fallback;
  const std::string text = Text(name);
  const auto number = ParseInteger<uint64_t>(Trim(text));
  if (number && *number >= min && *number <= max) return *number;
  throw Error(ErrorKind::kInvalid, "{}: '{}' is not a whole number from {}{}", name, text, min,
              max == INT64_MAX ? " up" : fmt::format(" to {}", max));
}

const std::vector<Command>& AllCommands() {
  static const std::vector<Command> commands = [] {
    std::vector<Command> all;
    for (const auto group : {ServeCommands, IntakeCommands, QueryCommands, StoreCommands,
                             OperationsCommands, HbaseCommands, BenchCommands}) {
      for (Command& command : group()) all.push_back(std::move(command));
    }
    return all;
  }();
  return commands;
}

}  // namespace cdrstore
