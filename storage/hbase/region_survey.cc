#include "storage/hbase/region_survey.h"

#include <snappy.h>

#include <algorithm>

#include "storage/hbase/catalog.h"

namespace cdrstore {
namespace {

constexpr uint64_t kSampledRowsPerRegion = 200'000;
constexpr uint64_t kRowsPerSample = 2000;
// What an HFile adds to a key and its value: lengths, column, version and kind.
constexpr size_t kCellOverheadBytes = 24;

double BytesPerRecord(hbase::Client& client, const std::string& table) {
  const auto rows = client.Read(table, {.limit = 500, .payload_only = true, .bulk = true});
  std::string cells;
  for (const hbase::StoredRow& row : rows) {
    cells.append(row.key).append(kCellOverheadBytes, '\0').append(row.cells.at(0).value);
  }
  std::string compressed;
  snappy::Compress(cells.data(), cells.size(), &compressed);
  return static_cast<double>(compressed.size()) / std::max<double>(rows.size(), 1);
}

}  // namespace

RegionSurvey SurveyRegions(Store& store, Month month, bool exact, const Progress& progress) {
  hbase::Catalog catalog(store.settings().hbase);
  const std::string table = catalog.TableOf(month);
  const auto loads = store.ReadLedger().loads();
  const uint64_t stored = store.ReadLedger().StoredByMonth()[month];

  RegionSurvey survey{.bytes_per_record = BytesPerRecord(catalog.client(), table)};
  std::vector<RegionShare>& regions = survey.regions;
  for (hbase::Region& region : hbase::Admin(catalog.client()).Regions(table)) {
    regions.push_back({std::move(region.start), std::move(region.server)});
  }
  if (regions.empty() || !regions.front().start_key.empty()) {
    throw Error(ErrorKind::kUnavailable, "HBase does not list all regions of {}", table);
  }
  if (!exact) survey.one_in = stored / (kSampledRowsPerRegion * regions.size()) + 1;

  uint64_t read = 0;
  const auto count = [&](const std::vector<hbase::StoredRow>& rows) {
    progress.Report(std::min(read += rows.size() * survey.one_in, stored), stored);
    for (const hbase::StoredRow& row : rows) {
      const auto visible = [&](const hbase::Cell& cell) { return loads->IsVisible(cell.version); };
      if (std::none_of(row.cells.begin(), row.cells.end(), visible)) continue;
      const auto after = std::partition_point(
          regions.begin(), regions.end(),
          [&](const RegionShare& region) { return region.start_key <= row.key; });
      std::prev(after)->records += survey.one_in;
    }
  };
  const uint64_t samples = survey.one_in == 1 ? 1 : stored / survey.one_in / kRowsPerSample;
  for (uint64_t sample = 0; sample < samples; ++sample) {
    const auto slice =
        catalog.keys().Slice(sample * survey.one_in + survey.one_in / 2, samples * survey.one_in);
    catalog.client().ReadAll(
        table,
        {.range = slice, .limit = 5000, .all_versions = true, .keys_only = true, .bulk = true},
        count);
  }
  return survey;
}

}  // namespace cdrstore
