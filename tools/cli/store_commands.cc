#include "tools/cli/store_commands.h"

#include "base/text.h"
#include "service/service.h"
#include "tools/cli/progress_bar.h"

namespace cdrstore {
namespace {

// Reading the configuration, which comes before every command, has already found any problem.
ExitCode CheckConfig(Invocation& invocation) {
  const std::filesystem::path& file = invocation.config->file;
  if (file.empty()) {
    invocation.err.Write("No --config was given, so every setting is at its default.\n");
  } else {
    invocation.err.Print("{} is valid.\n", Printable(file.native()));
  }
  return ExitCode::kDone;
}

ExitCode PackNow(Invocation& invocation) {
  Store& store = invocation.service->store();
  store.Pack(ProgressBar(invocation, "Packing").progress());
  uint64_t disk_bytes = 0;
  uint64_t text_bytes = 0;
  for (const MonthUsage& month : store.TakeSnapshot().tables->Usage()) {
    disk_bytes += month.disk_bytes;
    text_bytes += month.text_bytes;
  }
  if (text_bytes == 0) {
    invocation.err.Write("Nothing is left to pack.\n");
  } else {
    invocation.err.Print("Packed: {} of records take {}.\n", FormatBytes(text_bytes),
                         FormatBytes(disk_bytes));
  }
  return ExitCode::kDone;
}

}  // namespace

std::vector<Command> StoreCommands() {
  return {{"check-config", "List every error in the configuration", {}, CheckConfig, NeedsNoStore},
          {"pack", "Finish all background packing now", {}, PackNow}};
}

}  // namespace cdrstore
