#include <algorithm>

#include "base/utf8.h"
#include "config/config.h"
#include "ingest/ledger_lookup.h"
#include "service/service.h"
#include "tools/cli/intake/intake.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

// The times of --from and --to, in Unix seconds.
std::pair<int64_t, int64_t> PeriodArguments(const Invocation& invocation, const TimeParser& clock) {
  const Arguments& arguments = invocation.arguments;
  const auto typed = [&](const std::string& option) {
    return ParseTypedTime(arguments.Text(option), invocation.config->storage.time_zone);
  };
  return {arguments.Has("--from") ? clock.ToUnix(typed("--from").first) : 0,
          arguments.Has("--to") ? clock.ToUnix(typed("--to").last) : INT64_MAX};
}

Ledger::Filter FilterArguments(const Invocation& invocation, const TimeParser& clock) {
  const Arguments& arguments = invocation.arguments;
  const std::optional<LoadState> state = ParseState(arguments.Text("--state"));
  if (arguments.Has("--state") && !state) {
    throw Error(ErrorKind::kInvalid, "--state is loaded, repeat, refused, withdrawn or replaced");
  }
  return [state, period = PeriodArguments(invocation, clock), ids = IdArguments(invocation),
          name = arguments.Text("--name")](const LoadSummary& load) {
    return load.state == state.value_or(load.state) && load.committed_at >= period.first &&
           load.committed_at <= period.second &&
           (ids.empty() || std::binary_search(ids.begin(), ids.end(), load.id)) &&
           (name.empty() || NameMatches(name, load.name));
  };
}

// Narrows `filter` to its last `limit` matches.
Ledger::Filter Latest(const Ledger& ledger, const Ledger::Filter& filter, uint64_t limit) {
  uint64_t matches = 0;
  ledger.Summaries([&](const LoadSummary& load) {
    matches += filter(load) ? 1 : 0;
    return false;
  });
  const auto seen = std::make_shared<uint64_t>(0);
  return [=](const LoadSummary& load) {
    return filter(load) && ++*seen + limit > matches && *seen <= matches;
  };
}

std::string Remarks(const LedgerEntry& entry) {
  std::string remarks;
  const auto add = [&](const std::string& remark) {
    if (!remark.empty()) remarks += (remarks.empty() ? "" : "; ") + remark;
  };
  if (entry.retry_of != 0) add(fmt::format("retry of {}", entry.retry_of));
  add(entry.note);
  if (!entry.replaced_by.empty())
    add(fmt::format("replaced by file {}", entry.replaced_by.front()));
  if (entry.removed_at != 0) add("taken out by " + entry.removed_by);
  add(entry.removed_because);
  return Legible(remarks);
}

void PrintGaps(Invocation& invocation, const Ledger& ledger, const TimeParser& clock) {
  const auto [from, to] = PeriodArguments(invocation, clock);
  const std::vector<Layout>& layouts = invocation.config->ingest.layouts;
  if (std::all_of(layouts.begin(), layouts.end(),
                  [](auto& layout) { return layout.sequence.pattern.empty(); })) {
    invocation.err.Print("no layout has a `sequence`, so no gap can be seen\n");
  }
  std::vector<Gap> gaps = FindGaps(ledger, layouts);
  std::erase_if(gaps, [from = from, to = to](const Gap& gap) {
    return gap.noticed_at < from || gap.noticed_at > to;
  });
  if (!invocation.arguments.Has("--json")) {
    if (!gaps.empty()) PrintGapTable(invocation.out, gaps, clock);
    return;
  }
  JsonList json(invocation.out);
  for (const Gap& gap : gaps) {
    json.Text("layout", gap.layout).Text("stream", gap.stream).Number("first", gap.first);
    json.Number("last", gap.last).Number("missing", gap.missing).Text("after", gap.after);
    json.Text("before", gap.before).Text("noticed_at", FormatTime(clock.FromUnix(gap.noticed_at)));
    json.EndObject();
  }
  json.Finish();
}

void PrintLedgerTable(Invocation& invocation, const Ledger& ledger, const Ledger::Filter& filter,
                      const TimeParser& clock) {
  constexpr auto kRight = Table::Align::kRight;
  Table table(invocation.out, {{"ID", kRight},
                               {"TIME"},
                               {"STATE"},
                               {"READ", kRight},
                               {"STORED", kRight},
                               {"DUPLICATE", kRight},
                               {"REJECTED", kRight},
                               {"LAYOUT"},
                               {"NAME"},
                               {"NOTE"}});
  ledger.ForEach(filter, [&](const LedgerEntry& entry) {
    Progress{invocation.stop}.ThrowIfStopped();
    table.Add({std::to_string(entry.id), FormatTime(clock.FromUnix(entry.committed_at)),
               std::string(StateName(entry.state)), std::to_string(entry.read),
               std::to_string(entry.stored), std::to_string(entry.duplicate),
               std::to_string(entry.rejected), entry.splitting.layout, Legible(entry.name),
               Remarks(entry)});
  });
  table.Flush();
}

}  // namespace

ExitCode RunFiles(Invocation& invocation) {
  const Ledger& ledger = invocation.service->store().ReadLedger();
  const TimeParser clock(invocation.config->storage.time_zone);
  if (invocation.arguments.Has("--gaps")) {
    PrintGaps(invocation, ledger, clock);
    return ExitCode::kDone;
  }
  for (const LoadId id : IdArguments(invocation)) RequireEntry(ledger, id);
  Ledger::Filter filter = FilterArguments(invocation, clock);
  if (invocation.arguments.Has("--limit")) {
    filter = Latest(ledger, filter, invocation.arguments.Number("--limit", 0, 1));
  }
  if (!invocation.arguments.Has("--json")) {
    PrintLedgerTable(invocation, ledger, filter, clock);
    return ExitCode::kDone;
  }
  JsonList json(invocation.out);
  ledger.ForEach(filter, [&](const LedgerEntry& entry) {
    Progress{invocation.stop}.ThrowIfStopped();
    PrintEntryJson(entry, invocation.config->ingest, clock, json);
  });
  json.Finish();
  return ExitCode::kDone;
}

}  // namespace cdrstore
