#include "tools/cli/hbase/hbase_commands.h"

#include "base/error.h"
#include "config/config.h"

namespace cdrstore {

std::vector<Command> HbaseCommands() {
  return {MigrateCommand(), ImportHbaseCommand(), RegionsCommand(), SqlCommand()};
}

void RequireHbaseEngine(const Invocation& invocation, std::string_view command) {
  if (invocation.config->storage.engine != EngineKind::kHbase) {
    throw Error(ErrorKind::kInvalid, "`{}` is for a store with storage.engine: hbase", command);
  }
}

Month RequireMonth(std::string_view text) {
  const auto month = Month::Parse(text);
  if (!month) throw Error(ErrorKind::kInvalid, "`{}` is not a month such as 201704", text);
  return *month;
}

const Layout& ChosenLayout(const Invocation& invocation) {
  const std::vector<Layout>& layouts = invocation.config->ingest.layouts;
  const std::string name =
      invocation.arguments.Text("--layout", (layouts.empty() ? BossLayout() : layouts[0]).name);
  const Layout* layout = FindLayout(layouts, name);
  if (layout == nullptr) throw Error(ErrorKind::kInvalid, "there is no layout `{}`", name);
  return *layout;
}

std::string PrintableKey(std::string_view key) {
  std::string shown;
  for (const char byte : key) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '\\';
    shown += plain ? std::string(1, byte) : fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
  }
  return shown;
}

}  // namespace cdrstore
