#include <algorithm>
#include <array>

#include "config/config.h"
#include "record/subscriber.h"
#include "service/audit_search.h"
#include "tools/cli/query/field_printer.h"
#include "tools/cli/query/query_commands.h"
#include "tools/cli/query/request_options.h"

namespace cdrstore {
namespace {

constexpr std::array kAuditColumns = {
    "time",   "action", "outcome",  "records", "subscriber", "from", "to",     "type",    "column",
    "client", "user",   "operator", "channel", "address",    "via",  "reason", "refusals"};
constexpr std::array kAuditFilters = {"client", "operator", "channel", "address", "user", "action"};

AuditFilter ReadAuditFilter(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Request period = ReadPeriod(invocation);
  AuditFilter filter{
      .from = period.from, .to = period.to, .refused_only = arguments.Has("--refused")};
  for (const std::string member : kAuditFilters) {
    if (arguments.Has("--" + member)) filter.equal[member] = arguments.Text("--" + member);
  }
  if (arguments.Has("NUMBER")) {
    filter.equal["subscriber"] =
        NormalizeSubscriber(arguments.Text("NUMBER"), invocation.config->storage.country_code);
  }
  return filter;
}

std::vector<NamedField> AuditFields(const AuditEntry& entry) {
  std::vector<NamedField> fields;
  for (const char* name : kAuditColumns) {
    const auto member = entry.members.find(name);
    fields.push_back({name, member == entry.members.end() ? "" : member->second});
  }
  return fields;
}

ExitCode RunAudit(Invocation& invocation) {
  const AuditFilter filter = ReadAuditFilter(invocation);
  const FieldFormat format = ReadFieldFormat(invocation);
  const auto printer =
      format == FieldFormat::kRaw ? nullptr : FieldPrinter::Make(format, invocation.out);
  const std::filesystem::path& directory = invocation.config->serving.audit.directory;
  uint64_t found = 0;
  const uint64_t unreadable =
      SearchAudit(directory, filter, {invocation.stop}, [&](const AuditEntry& entry) {
        ++found;
        printer ? printer->Add(AuditFields(entry)) : PrintRawLine(invocation.out, entry.line);
      });
  if (printer) printer->Finish();
  invocation.out.Flush();
  if (found == 0) invocation.err.Print("No such entries in {}.\n", directory.native());
  if (unreadable > 0) invocation.err.Print("Skipped {} damaged lines.\n", unreadable);
  return ExitCode::kDone;
}

}  // namespace

Command AuditCommand() {
  std::vector<Option> options{{"NUMBER", "", "Only requests about this subscriber"}};
  std::ranges::copy(PeriodOptions(), std::back_inserter(options));
  for (const std::string member : kAuditFilters) {
    options.push_back({"--" + member, "TEXT", "Only requests with this " + member});
  }
  options.push_back({"--refused", "", "Only refusals and failures"});
  options.push_back(FieldFormatOption());
  return {.name = "audit",
          .summary = "Search who asked for which records, by the time of asking",
          .options = std::move(options),
          .run = RunAudit,
          .needs_store = NeedsNoStore};
}

}  // namespace cdrstore
