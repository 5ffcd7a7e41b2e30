#include "base/utf8.h"
#include "config/config.h"
#include "ingest/ledger_lookup.h"
#include "ingest/open_rejects.h"
#include "service/service.h"
#include "service/verify.h"
#include "tools/cli/intake/intake.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

constexpr auto kNumberColumn = Table::Align::kRight;

void PrintBalances(Output& out, const std::vector<MonthBalance>& months) {
  Table table(out, {{"MONTH"},
                    {"FILES", kNumberColumn},
                    {"STORED", kNumberColumn},
                    {"- OVERLAP", kNumberColumn},
                    {"- WITHDRAWN", kNumberColumn},
                    {"= VISIBLE", kNumberColumn}});
  for (const MonthBalance& month : months) {
    table.Add({std::to_string(month.month.yyyymm), std::to_string(month.files),
               std::to_string(month.stored), std::to_string(month.overlap),
               std::to_string(month.withdrawn), std::to_string(month.visible)});
  }
  table.Flush();
}

void PrintBalancesAsJson(Output& out, const std::vector<MonthBalance>& months) {
  JsonList json(out);
  for (const MonthBalance& month : months) {
    json.Text("month", std::to_string(month.month.yyyymm)).Number("files", month.files);
    json.Number("stored", month.stored).Number("overlap", month.overlap);
    json.Number("withdrawn", month.withdrawn).Number("visible", month.visible);
    std::string pairs;
    for (const auto& [files, records] : month.overlaps) {
      pairs += fmt::format(R"({}{{"files":[{},{}],"records":{}}})", pairs.empty() ? "" : ",",
                           files.first, files.second, records);
    }
    json.Raw("overlaps", "[" + pairs + "]").EndObject();
  }
  json.Finish();
}

void PrintOverlaps(Output& out, const Ledger& ledger, const std::vector<MonthBalance>& months) {
  std::set<LoadId> ids;
  for (const MonthBalance& month : months) {
    for (const auto& [files, records] : month.overlaps) ids.insert({files.first, files.second});
  }
  if (ids.empty()) return;
  auto entries = FindEntries(ledger, ids);
  const auto describe = [&](LoadId id) {
    return fmt::format("{} ({})", id, Legible(entries[id].name));
  };
  out.Write("\nFiles that overlap:\n");
  Table table(out, {{"MONTH"}, {"RECORDS", kNumberColumn}, {"FILE"}, {"ALSO IN"}});
  for (const MonthBalance& month : months) {
    for (const auto& [files, records] : month.overlaps) {
      table.Add({std::to_string(month.month.yyyymm), std::to_string(records), describe(files.first),
                 describe(files.second)});
    }
  }
  table.Flush();
}

// A rejected line's month is unknown, so these are those of the whole store.
void PrintOpenRejects(Output& out, const Ledger& ledger) {
  const std::vector<LoadSummary> open = OpenRejectSummaries(ledger);
  if (open.empty()) return;
  out.Write("\nOpen rejects (see `rejects` and `retry`):\n");
  Table table(out, {{"ID", kNumberColumn}, {"NAME"}, {"REJECTED"}});
  for (const LoadSummary& load : open) {
    table.Add(
        {std::to_string(load.id), Legible(load.name),
         load.state == LoadState::kRefused ? "the whole file" : std::to_string(load.rejected)});
  }
  table.Flush();
}

}  // namespace

ExitCode RunVerify(Invocation& invocation) {
  const Config& config = *invocation.config;
  std::optional<Month> only;
  if (invocation.arguments.Has("--month")) {
    only = Month::Of(
        ParseTypedTime(invocation.arguments.Text("--month"), config.storage.time_zone).first);
  }
  Store& store = invocation.service->store();
  const Verification result = Verify(store, only, ProgressBar(invocation, "Verifying").progress());
  Output& out = invocation.out;
  if (invocation.arguments.Has("--json")) {
    PrintBalancesAsJson(out, result.months);
  } else {
    const Ledger& ledger = store.ReadLedger();
    PrintBalances(out, result.months);
    PrintOverlaps(out, ledger, result.months);
    PrintOpenRejects(out, ledger);
    if (const std::vector<Gap> gaps = FindGaps(ledger, config.ingest.layouts); !gaps.empty()) {
      out.Write("\nGaps:\n");
      PrintGapTable(out, gaps, TimeParser(config.storage.time_zone));
    }
  }
  out.Flush();
  for (const std::string& fault : result.faults)
    invocation.err.Print("cdrstore: {}\n", Legible(fault));
  if (!result.faults.empty()) return ExitCode::kFailed;
  invocation.err.Print("the checksums hold, and the records agree with the ledger\n");
  return ExitCode::kDone;
}

}  // namespace cdrstore
