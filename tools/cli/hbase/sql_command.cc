#include "service/service.h"
#include "tools/cli/hbase/hbase_commands.h"
#include "tools/cli/hbase/sql_statements.h"

namespace cdrstore {
namespace {

// Only a loaded file knows the column names of its own header.
Splitting ChosenSplitting(const Invocation& invocation) {
  if (invocation.arguments.Has("--like")) {
    const LoadId id = invocation.arguments.Number("--like", 0, 1);
    const auto entry = invocation.service->store().ReadLedger().Find(id);
    if (!entry) throw Error(ErrorKind::kFailed, "the ledger has no file {}", id);
    return entry->splitting;
  }
  const Layout& layout = ChosenLayout(invocation);
  return {layout.name, layout.delimiter, layout.quote, layout.terminator};
}

ExitCode PrintSql(Invocation& invocation) {
  const std::string reader = invocation.arguments.Text("READER");
  if (reader != "phoenix" && reader != "hive") {
    throw Error(ErrorKind::kInvalid, "expected phoenix or hive, not `{}`", reader);
  }
  RequireHbaseEngine(invocation, "sql");
  SqlMapping mapping{.hbase = invocation.config->storage.hbase,
                     .month = RequireMonth(invocation.arguments.Text("MONTH")),
                     .splitting = ChosenSplitting(invocation)};
  mapping.layout = FindLayout(invocation.config->ingest.layouts, mapping.splitting.layout);
  invocation.out.Write(reader == "phoenix" ? PhoenixStatements(mapping) : HiveStatements(mapping));
  return ExitCode::kDone;
}

}  // namespace

Command SqlCommand() {
  return {"sql",
          "Print the statements that map a month on HBase into Phoenix or Hive",
          {{"READER", "", "phoenix or hive", /*required=*/true},
           {"MONTH", "", "YYYYMM", /*required=*/true},
           {"--layout", "NAME", "Name the fields as this layout does (default: the first)"},
           {"--like", "ID", "Name them as this loaded file does, with its header"}},
          PrintSql,
          [](const Arguments& arguments) { return arguments.Has("--like"); }};
}

}  // namespace cdrstore
