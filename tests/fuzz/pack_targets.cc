#include "base/bytes.h"
#include "ingest/export_format.h"
#include "ingest/read/line_decoder.h"
#include "tests/fuzz/fuzz_target.h"
#include "tests/storage/pack/pack_samples.h"

namespace cdrstore {
namespace {

constexpr uint64_t kPackSeeds = 24;

SampleRows SeedRows(uint64_t seed) {
  SampleRows sample(seed);
  const size_t count = seed < 4 ? 90 : 24;
  if (seed % 4 == 0) sample.AddBilling(count, 2);
  if (seed % 4 == 1) sample.AddPbx(count, 2);
  if (seed % 4 >= 2) sample.AddRandomLayout(24);
  return sample;
}

// A length-prefixed model, empty for the fresh format, and then a pack.
std::vector<std::string> PackSeeds() {
  std::vector<std::string> seeds;
  for (uint64_t seed = 0; seed < kPackSeeds; ++seed) {
    SampleRows sample = SeedRows(seed);
    // Mostly uncompressed, so that a changed byte reaches the model's own checks.
    const auto codec = seed < kPackSeeds - 3 ? PackCodec::kNone : static_cast<PackCodec>(seed % 3);
    const std::string model = TrainPackModel(sample.Sorted(), codec);
    sample.AddMutants(sample.Sorted(), 8);
    AppendString(seeds.emplace_back(), model);
    seeds.back() += EncodePacks(*ColumnPackFormat(model), sample.Sorted()).front();
    if (seed < 3) seeds.push_back('\0' + EncodePacks(*FreshPackFormat(), sample.Sorted()).front());
  }
  return seeds;
}

void RunPack(std::string_view input) {
  MayFail(ErrorKind::kDamaged, [&] {
    ByteReader in(input);
    const std::string_view model = in.String();
    const auto format = model.empty() ? FreshPackFormat() : ColumnPackFormat(model);
    const auto decoder = format->NewDecoder();
    const std::span<const Row> rows = decoder->Decode(in.rest(), "");
    for (const Row& row : rows) ExpectWithinLimits(row);
    if (rows.empty()) return;
    // Any model that loads must also be safe to encode with.
    EncodePacks(*format, rows);
    const std::string subscriber(rows.back().subscriber);
    for (auto piece = decoder->DecodeFirst(in.rest(), subscriber);; piece = decoder->DecodeMore()) {
      for (const Row& row : piece) {
        Expect(row.subscriber == subscriber, "a query sees only its own subscriber");
      }
      if (!decoder->has_more()) break;
    }
  });
}

// Rows, as the lines of an export.
std::vector<std::string> TrainingSeeds() {
  std::vector<std::string> seeds(kPackSeeds);
  for (uint64_t seed = 0; seed < kPackSeeds; ++seed) {
    const SampleRows sample = SeedRows(seed);
    for (const Row& row : sample.Sorted()) AppendExportLine(seeds[seed], row);
  }
  return seeds;
}

void RunTraining(std::string_view input) {
  SampleRows sample(0);
  const std::string lines = std::string(input) + '\n';
  std::string scratch;
  for (std::string_view rest = lines; !rest.empty();) {
    std::optional<Row> row = ParseExportLine(TakeLine(rest), scratch);
    if (!row) continue;
    row->load = 1 + rest.size() / 1000;
    sample.Add(*row);
  }
  const std::vector<Row> rows = sample.Sorted();
  const auto format = ColumnPackFormat(
      TrainPackModel(std::span(rows).first(rows.size() * 3 / 4), PackCodec::kNone));
  const auto decoder = format->NewDecoder();
  auto wanted = rows.begin();
  for (const std::string& pack : EncodePacks(*format, rows)) {
    for (const Row& row : decoder->Decode(pack, "")) {
      Expect(wanted != rows.end() && std::is_eq(CompareRows(row, *wanted++)),
             "a row survives exactly");
    }
  }
  Expect(wanted == rows.end(), "no row is lost");
}

}  // namespace

FuzzTarget PackTarget() { return {PackSeeds, RunPack}; }
FuzzTarget PackTrainingTarget() { return {TrainingSeeds, RunTraining}; }

}  // namespace cdrstore
