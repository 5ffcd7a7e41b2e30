#include <algorithm>
#include <sstream>

#include "base/csv.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "record/time_parser.h"
#include "service/operations/statistics.h"
#include "service/service.h"
#include "tools/cli/operations/operations_commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/query/request_options.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

struct StepName {
  TimeStep step;
  std::string_view name;
  size_t time_length;  // Of YYYY-MM-DD hh:mm:ss.
};
constexpr StepName kStepNames[] = {
    {TimeStep::kMonth, "month", 7}, {TimeStep::kDay, "day", 10}, {TimeStep::kHour, "hour", 16}};

// The figures as text. The first `key_columns` say which group a row is; a number that does not
// apply to it is empty.
struct StatsGrid {
  std::vector<std::string> heading;
  size_t key_columns = 0;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> total;
};

StatisticsRequest ReadStatisticsRequest(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Request period = ReadPeriod(invocation);
  StatisticsRequest request{.from = ParseCompactTime(period.from).value_or(kEarliestTime),
                            .to = ParseCompactTime(period.to).value_or(kLatestTime),
                            .type = arguments.Text("--type"),
                            .step = TimeStep::kNone,
                            .threads = CoreCount()};
  std::istringstream keys(arguments.Text("--by", "day"));
  for (std::string key; std::getline(keys, key, ',');) {
    const auto* named = std::ranges::find(kStepNames, Trim(key), &StepName::name);
    if (Trim(key) == "type") {
      request.by_type = true;
    } else if (named != std::end(kStepNames) && request.step == TimeStep::kNone) {
      request.step = named->step;
    } else {
      throw Error(ErrorKind::kInvalid,
                  "--by is month, day, hour or type, or a pair such as day,type");
    }
  }
  if (arguments.Has("--loaded-before")) {
    const std::string& zone = invocation.config->storage.time_zone;
    request.loaded_before =
        TimeParser(zone).ToUnix(ParseTypedTime(arguments.Text("--loaded-before"), zone).first);
  }
  return request;
}

// The numbers of `total` under their headings, in the columns that `all` calls for.
std::vector<std::pair<std::string, std::string>> Figures(const Total& total, const Total& all) {
  std::vector<std::pair<std::string, std::string>> figures{
      {"records", std::to_string(total.count)}};
  for (const MeasureTotal& column : all.measures) {
    const auto own = std::ranges::find(total.measures, column.name, &MeasureTotal::name);
    const bool has = own != total.measures.end();
    figures.emplace_back(column.name, has ? own->sum.ToString() : "");
    if (column.not_a_number == 0) continue;
    figures.emplace_back(column.name + ".not_a_number",
                         std::to_string(has ? own->not_a_number : 0));
  }
  if (all.unknown_layout > 0) {
    figures.emplace_back("unknown_layout", std::to_string(total.unknown_layout));
  }
  return figures;
}

StatsGrid MakeGrid(const Statistics& statistics, const StatisticsRequest& request) {
  StatsGrid grid;
  const auto* step = std::ranges::find(kStepNames, request.step, &StepName::step);
  if (step != std::end(kStepNames)) grid.heading.emplace_back(step->name);
  if (request.by_type) grid.heading.emplace_back("type");
  grid.key_columns = grid.heading.size();
  grid.total.resize(grid.key_columns);
  Total all;
  for (const auto& [group, total] : statistics.groups) all.Merge(total);
  std::ranges::sort(all.measures, {}, &MeasureTotal::name);
  for (auto& [name, value] : Figures(all, all)) {
    grid.heading.push_back(std::move(name));
    grid.total.push_back(std::move(value));
  }
  for (const auto& [group, total] : statistics.groups) {
    std::vector<std::string>& row = grid.rows.emplace_back();
    if (step != std::end(kStepNames))
      row.push_back(FormatTime(group.start).erase(step->time_length));
    if (request.by_type) row.push_back(group.type);
    for (auto& [name, value] : Figures(total, all)) row.push_back(std::move(value));
  }
  return grid;
}

void PrintGridTable(Output& out, StatsGrid grid) {
  constexpr uint64_t kLongestBar = 30;
  std::vector<Table::Column> columns;
  columns.reserve(grid.heading.size());
  for (const std::string& name : grid.heading) {
    columns.push_back(
        {name, columns.size() < grid.key_columns ? Table::Align::kLeft : Table::Align::kRight});
  }
  const auto records = [&](const auto& row) { return std::stoull(row[grid.key_columns]); };
  uint64_t most = 1;
  for (const auto& row : grid.rows) most = std::max<uint64_t>(most, records(row));
  Table table(out, std::move(columns));
  for (std::vector<std::string>& row : grid.rows) {
    std::string bar;
    for (uint64_t left = (records(row) * kLongestBar + most - 1) / most; left > 0; --left)
      bar += "█";
    row.push_back(std::move(bar));
    table.Add(std::move(row));
  }
  if (grid.key_columns > 0) {
    grid.total.front() = "total";
    table.Add(std::move(grid.total));
  }
  table.Flush();
}

void PrintGridCsv(Output& out, const StatsGrid& grid) {
  std::string csv(kCsvByteOrderMark);
  AppendCsvRow(csv, grid.heading);
  for (const auto& row : grid.rows) AppendCsvRow(csv, row);
  out.Write(csv);
}

// Sums go out digit for digit, which a JSON library's doubles would not allow.
void PrintGridJson(Output& out, const StatsGrid& grid) {
  std::string json = "[";
  for (const auto& row : grid.rows) {
    json += json.size() == 1 ? "\n{" : ",\n{";
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0) json += ',';
      AppendJsonString(json, grid.heading[i]);
      json += ':';
      if (i < grid.key_columns) {
        AppendJsonString(json, row[i]);
      } else {
        json += row[i].empty() ? "null" : row[i];
      }
    }
    json += '}';
  }
  out.Write(json + "\n]\n");
}

ExitCode RunStats(Invocation& invocation) {
  const std::map<std::string, std::function<void(Output&, StatsGrid)>> printers{
      {"table", PrintGridTable}, {"csv", PrintGridCsv}, {"json", PrintGridJson}};
  const auto printer = printers.find(invocation.arguments.Text("--format", "table"));
  if (printer == printers.end()) throw Error(ErrorKind::kInvalid, "--format is table, csv or json");
  const StatisticsRequest request = ReadStatisticsRequest(invocation);
  Statistics statistics;
  RunAudited(invocation, "stats", ReadPeriod(invocation), [&] {
    statistics = ComputeStatistics(*invocation.service, request,
                                   ProgressBar(invocation, "Counting").progress());
    uint64_t records = 0;
    for (const auto& [group, total] : statistics.groups) records += total.count;
    return records;
  });
  printer->second(invocation.out, MakeGrid(statistics, request));
  if (statistics.files_removed_since > 0) {
    invocation.out.Flush();
    invocation.err.Print(
        "{} files that were loaded at that time have been withdrawn or replaced since, and are not "
        "counted.\n",
        statistics.files_removed_since);
  }
  return ExitCode::kDone;
}

}  // namespace

Command StatsCommand() {
  std::vector<Option> options = PeriodOptions();
  options.insert(options.end(),
                 {{"--by", "KEYS", "month, day (the default), hour or type, or a pair: day,type"},
                  {"--type", "TYPE", "Only records of this type"},
                  {"--loaded-before", "TIME", "Only records that were loaded before this time"},
                  {"--format", "table|csv|json", "How to print them (default: table)"}});
  return {"stats", "Count records and sum their measures by day, hour or type", options, RunStats};
}

}  // namespace cdrstore
