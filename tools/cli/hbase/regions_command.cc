#include <algorithm>

#include "base/text.h"
#include "service/service.h"
#include "storage/hbase/region_survey.h"
#include "tools/cli/hbase/hbase_commands.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

// The usual sizing of an HBase table.
constexpr uint64_t kLeastRegionBytes = 10'000'000'000;
constexpr uint64_t kMostRegionBytes = 50'000'000'000;
constexpr size_t kLeastRegions = 50;
constexpr size_t kMostRegions = 100;
// The fullest region against the mean.
constexpr double kMostSkew = 2;

struct Spread {
  uint64_t total = 0;
  uint64_t fullest = 0;
};

Spread SpreadOf(const RegionSurvey& survey) {
  Spread spread;
  for (const RegionShare& region : survey.regions) {
    spread.total += region.records;
    spread.fullest = std::max(spread.fullest, region.records);
  }
  return spread;
}

uint64_t BytesOf(const RegionSurvey& survey, uint64_t records) {
  return static_cast<uint64_t>(survey.bytes_per_record * static_cast<double>(records));
}

double ShareOf(uint64_t records, const Spread& spread) {
  return static_cast<double>(records) / static_cast<double>(std::max<uint64_t>(spread.total, 1));
}

void PrintAdvice(Output& err, const std::string& table, const RegionSurvey& survey) {
  const Spread spread = SpreadOf(survey);
  const size_t count = survey.regions.size();
  const double skew = ShareOf(spread.fullest, spread) * static_cast<double>(count);
  err.Print("{}: {} records in {} regions; the fullest has {:.2f} times the mean{}.\n", table,
            spread.total, count, skew,
            survey.one_in > 1 ? fmt::format(" (sampled 1 in {})", survey.one_in) : "");
  if (skew > kMostSkew) {
    err.Print("warning: {} is uneven; `hash` or `salt` keys may suit its subscribers\n", table);
  }
  if (const uint64_t bytes = BytesOf(survey, spread.fullest);
      bytes < kLeastRegionBytes || bytes > kMostRegionBytes) {
    err.Print(
        "warning: the fullest region of {} has about {}; 10 to 50 GB is usual, so set {} "
        "storage.hbase.regions if the month is complete\n",
        table, FormatBytes(bytes), bytes < kLeastRegionBytes ? "fewer" : "more");
  }
  if (count < kLeastRegions || count > kMostRegions) {
    err.Print("warning: {} has {} regions; {} to {} is usual at full scale\n", table, count,
              kLeastRegions, kMostRegions);
  }
}

std::vector<Month> ChosenMonths(const Invocation& invocation) {
  std::vector<Month> months = invocation.service->store().ReadLedger().loads()->months();
  if (!invocation.arguments.Has("--month")) return months;
  const Month month = RequireMonth(invocation.arguments.Text("--month"));
  std::erase_if(months, [&](Month other) { return other != month; });
  return months;
}

ExitCode ShowRegions(Invocation& invocation) {
  RequireHbaseEngine(invocation, "regions");
  std::map<std::string, RegionSurvey> surveys;
  for (const Month month : ChosenMonths(invocation)) {
    surveys[month.TableName()] =
        SurveyRegions(invocation.service->store(), month, invocation.arguments.Has("--exact"),
                      ProgressBar(invocation, month.TableName()).progress());
  }
  if (surveys.empty()) {
    invocation.err.Write("There are no records.\n");
    return ExitCode::kDone;
  }
  constexpr auto kRight = Table::Align::kRight;
  Table table(invocation.out, {{"TABLE"},
                               {"START KEY"},
                               {"SERVER"},
                               {"RECORDS", kRight},
                               {"SHARE", kRight},
                               {"EST. SIZE", kRight}});
  for (const auto& [name, survey] : surveys) {
    const Spread spread = SpreadOf(survey);
    for (const RegionShare& region : survey.regions) {
      table.Add({name, region.start_key.empty() ? "-" : PrintableKey(region.start_key),
                 region.server, std::to_string(region.records),
                 fmt::format("{:.1f}%", 100 * ShareOf(region.records, spread)),
                 FormatBytes(BytesOf(survey, region.records))});
    }
  }
  table.Flush();
  invocation.out.Flush();
  for (const auto& [name, survey] : surveys) PrintAdvice(invocation.err, name, survey);
  return ExitCode::kDone;
}

}  // namespace

Command RegionsCommand() {
  return {"regions",
          "Show how evenly records spread over HBase's regions",
          {{"--month", "YYYYMM", "Only this month"},
           {"--exact", "", "Count every key of a large table, rather than a sample"}},
          ShowRegions};
}

}  // namespace cdrstore
