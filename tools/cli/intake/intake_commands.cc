#include "tools/cli/command.h"
#include "tools/cli/intake/intake.h"

namespace cdrstore {

std::vector<Command> IntakeCommands() {
  const Option again{"--again", "", "Load content that was withdrawn or replaced"};
  const Option layout{"--layout", "NAME", "Read with this layout, whatever the files are called"};
  const Option json{"--json", "", "Print JSON"};
  const Option entries{"--json", "", "Print the new ledger entries as JSON"};
  const Option reason{"--reason", "TEXT", "Why, for the ledger"};
  const Option ids{"ID", "", "Ids, as `files` lists them", true, true};
  const Option any_ids{"ID", "", "Only these files", false, true};
  const Option name{"--name", "PATTERN", "Only files of this name; * and ? match anything"};
  return {
      {"load",
       "Load files or folders, and leave them in place",
       {{"PATH", "", "Files, plain or compressed, or folders of them", true, true},
        {"--dry-run", "", "Show how the files would be read, and store nothing"},
        again,
        layout,
        entries},
       RunLoad,
       [](const Arguments& arguments) { return !arguments.Has("--dry-run"); }},
      {"files",
       "List the ledger of files",
       {any_ids,
        name,
        {"--state", "STATE", "Only loaded, repeat, refused, withdrawn or replaced files"},
        {"--from", "TIME", "Only files that came at or after this time"},
        {"--to", "TIME", "Only files that came up to this time"},
        {"--limit", "N", "Only the latest N"},
        {"--gaps", "", "List the sequence numbers that are missing"},
        json},
       RunFiles},
      {"withdraw", "Take the records of files back out", {ids, reason}, RunWithdraw},
      {"replace",
       "Exchange loaded files for new ones, in one step",
       {ids,
        {"--with", "PATH", "The new files or folders", true, true},
        reason,
        again,
        layout,
        entries},
       RunReplace},
      {"rejects",
       "List refused files and rejected lines that wait for a retry",
       {{"ID", "", "Show the lines of these files", false, true},
        name,
        {"--reason", "TEXT", "Only reasons that contain this text"},
        {"--number", "NUMBER", "Show the lines that contain this subscriber's number"},
        {"--lines", "", "Show the lines themselves"},
        json},
       RunRejects},
      {"retry",
       "Read rejected lines and refused files again",
       {any_ids,
        again,
        {"--dismiss", "", "Close the rejects of these files without loading them"},
        reason,
        entries},
       RunRetry},
      {"verify",
       "Check every stored byte, and reconcile the months with the ledger",
       {{"--month", "YYYYMM", "Only this month"}, json},
       RunVerify},
  };
}

}  // namespace cdrstore
