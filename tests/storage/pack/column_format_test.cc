#include <gtest/gtest.h>

#include "tests/storage/pack/pack_samples.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

constexpr std::array kCodecs = {PackCodec::kZstd, PackCodec::kSnappy, PackCodec::kNone};

testing::AssertionResult SameRows(std::span<const Row> got, std::span<const Row> wanted) {
  if (got.size() != wanted.size()) {
    return testing::AssertionFailure() << got.size() << " rows instead of " << wanted.size();
  }
  for (size_t i = 0; i < got.size(); ++i) {
    if (SameRecord(got[i], wanted[i]) && got[i].load == wanted[i].load) continue;
    return testing::AssertionFailure() << "got\n" << got[i].text << "\nfor\n" << wanted[i].text;
  }
  return testing::AssertionSuccess();
}

void ExpectSameInPieces(PackDecoder& decoder, std::string_view pack, std::span<const Row> wanted) {
  for (auto piece = decoder.DecodeFirst(pack, wanted.front().subscriber);;
       piece = decoder.DecodeMore()) {
    ASSERT_LE(piece.size(), wanted.size());
    EXPECT_TRUE(SameRows(piece, wanted.first(piece.size())));
    wanted = wanted.subspan(piece.size());
    if (!decoder.has_more()) break;
  }
  EXPECT_TRUE(wanted.empty());
}

// Reads the rows back, all at once and by subscriber. Returns the bytes of their packs.
size_t ExpectSurvival(std::string_view model, std::span<const Row> rows) {
  const auto format = ColumnPackFormat(model);
  size_t bytes = 0;
  for (const std::string& pack : EncodePacks(*format, rows)) {
    bytes += pack.size();
    const auto decoder = format->NewDecoder();
    const std::span<const Row> all = decoder->Decode(pack, "");
    std::span<const Row> wanted = rows.first(std::min(all.size(), rows.size()));
    rows = rows.subspan(wanted.size());
    EXPECT_TRUE(SameRows(all, wanted));
    for (size_t count = 0; !wanted.empty(); wanted = wanted.subspan(count)) {
      const std::string_view subscriber = wanted.front().subscriber;
      for (count = 0; count < wanted.size() && wanted[count].subscriber == subscriber;) ++count;
      EXPECT_TRUE(SameRows(decoder->Decode(pack, subscriber), wanted.first(count)));
      ExpectSameInPieces(*decoder, pack, wanted.first(count));
    }
    EXPECT_TRUE(decoder->Decode(pack, "4242424242").empty());
  }
  EXPECT_TRUE(rows.empty());
  return bytes;
}

// Trains on the first half only, so that the figure is also for rows that the model has not seen.
double BytesPerRow(const SampleRows& sample) {
  const std::vector<Row> rows = sample.Sorted();
  const std::string model = TrainPackModel(std::span(rows).first(rows.size() / 2), kCodecs[0]);
  return static_cast<double>(ExpectSurvival(model, rows)) / static_cast<double>(rows.size());
}

std::string BillingModel() {
  SampleRows sample(1);
  sample.AddBilling(1000, 10);
  return TrainPackModel(sample.Sorted(), PackCodec::kZstd);
}

TEST(ColumnPack, BillingRecordsCostLittleMoreThanTheirChance) {
  SampleRows sample(1);
  sample.AddBilling(12000, 60);
  EXPECT_LT(BytesPerRow(sample), 4.5);
}

TEST(ColumnPack, SubscribersWithFewRecordsShareAPack) {
  SampleRows sample(2);
  sample.AddBilling(12000, 1200);
  EXPECT_LT(BytesPerRow(sample), 9);
}

TEST(ColumnPack, QuotedCsvIsSmallToo) {
  SampleRows sample(3);
  sample.AddPbx(12000, 60);
  EXPECT_LT(BytesPerRow(sample), 10);
}

TEST(ColumnPack, OneSubscriberIsCutIntoBoundedPacks) {
  SampleRows sample(4);
  sample.AddBilling(5000, 1);
  const std::string model = BillingModel();
  EXPECT_EQ(EncodePacks(*ColumnPackFormat(model), sample.Sorted()).size(), 5U);
  ExpectSurvival(model, sample.Sorted());
}

TEST(ColumnPack, MadeUpLayoutsAndTheirMutantsSurvive) {
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    SampleRows sample(seed);
    sample.AddRandomLayout(1 + sample.Below(500));
    if (seed % 5 == 0) sample.AddBilling(200, 5);
    if (seed % 7 == 0) sample.AddPbx(200, 5);
    const std::string model = TrainPackModel(sample.Sorted(), kCodecs[seed % 3]);
    sample.AddMutants(sample.Sorted(), 1);
    ExpectSurvival(model, sample.Sorted());
  }
}

TEST(ColumnPack, AModelSurvivesMutantsInItsSample) {
  for (uint64_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    SampleRows clean(seed);
    seed % 2 == 0 ? clean.AddBilling(1000, 20) : clean.AddPbx(1000, 20);
    SampleRows sample(seed);
    sample.AddMutants(clean.Sorted(), 1 + seed * seed / 4);
    BytesPerRow(sample);
  }
}

TEST(ColumnPack, AnyModelCarriesAnyRows) {
  SampleRows sample(5);
  sample.AddPbx(500, 5);
  sample.AddRandomLayout(500);
  ExpectSurvival(BillingModel(), sample.Sorted());
  std::vector<size_t> sizes;
  sizes.reserve(kCodecs.size());
  for (const PackCodec codec : kCodecs) {
    sizes.push_back(ExpectSurvival(TrainPackModel({}, codec), sample.Sorted()));
  }
  EXPECT_LT(sizes[0], sizes[1]);
  EXPECT_LT(sizes[1], sizes[2]);
}

TEST(ColumnPack, RowsAtEveryLimitSurvive) {
  const std::string longest_subscriber(kMaxSubscriberBytes, '9');
  const std::string longest_type(kMaxTypeBytes, '\xff');
  std::string one_long_field = "a|b|";
  one_long_field.resize(kMaxRecordBytes, 'x');
  SampleRows sample(6);
  for (const std::string& text : {std::string(), std::string(kMaxRecordBytes, '|'), one_long_field,
                                  std::string(kMaxRecordBytes, '7'), std::string(40, '\0')}) {
    for (const WallTime time : {kEarliestTime, WallTime{-1}, WallTime{0}, kLatestTime}) {
      sample.Add({longest_subscriber, time, longest_type, text, ~LoadId{0}});
      sample.Add({"999999999999999999", time, "", text, 1});
      sample.Add({"0", time, "", text, LoadId{1} << 63});
    }
  }
  ExpectSurvival(TrainPackModel(sample.Sorted(), PackCodec::kZstd), sample.Sorted());
  ExpectSurvival(BillingModel(), sample.Sorted());
}

TEST(ColumnPack, AnotherLoadOfARecordCostsLittle) {
  SampleRows sample(7);
  sample.AddPbx(2000, 10);
  const double once = BytesPerRow(sample);
  for (Row row : sample.Sorted()) {
    row.load += 100;
    sample.Add(row);
  }
  EXPECT_LT(2 * BytesPerRow(sample), once + 3);
}

TEST(ColumnPack, ATinyRunHasATinyModel) {
  EXPECT_LT(TrainPackModel({}, PackCodec::kZstd).size(), 200U);
  SampleRows sample(8);
  sample.AddBilling(50, 50);
  EXPECT_LT(TrainPackModel(sample.Sorted(), PackCodec::kZstd).size(), 1000U);
}

TEST(ColumnPack, RefusesARowThatItCouldNotReadBack) {
  const auto format = ColumnPackFormat(BillingModel());
  EXPECT_THAT(
      [&] {
        format->NewEncoder()->Add({"1", kLatestTime + 1, "", "x", 1});
      },
      Fails(ErrorKind::kFailed, "limits"));
}

TEST(FreshPack, ARowPastTheLimitsIsDamage) {
  const std::array<Row, 1> rows = {{{"1", kLatestTime + 1, "", "x", 1}}};
  const auto format = FreshPackFormat();
  EXPECT_THAT([&] { format->NewDecoder()->Decode(EncodePacks(*format, rows).front(), ""); },
              Fails(ErrorKind::kDamaged));
}

TEST(ColumnPack, NamesAFormatThatItDoesNotKnow) {
  std::string model = BillingModel();
  model[0] = 2;
  EXPECT_THAT([&] { ColumnPackFormat(model); }, Fails(ErrorKind::kDamaged, "format 2"));
}

TEST(ColumnPack, CutBytesAreDamageAndChangedBytesDoNoHarm) {
  SampleRows sample(9);
  sample.AddPbx(100, 3);
  const std::string model = TrainPackModel(sample.Sorted(), PackCodec::kNone);
  sample.AddMutants(sample.Sorted(), 10);
  const std::vector<Row> rows = sample.Sorted();
  const auto format = ColumnPackFormat(model);
  const std::string pack = EncodePacks(*format, rows).front();
  for (size_t size = 0; size < pack.size(); ++size) {
    EXPECT_THAT([&] { format->NewDecoder()->Decode(pack.substr(0, size), ""); },
                Fails(ErrorKind::kDamaged));
  }
  for (size_t size = 0; size < model.size(); ++size) {
    EXPECT_THAT([&] { ColumnPackFormat(model.substr(0, size)); }, Fails(ErrorKind::kDamaged));
  }
  // The engine's checksums are what notices a changed byte; here it must only be safe.
  for (int i = 0; i < 3000; ++i) {
    std::array changed = {model, pack};
    std::string& bytes = changed[i % 2];
    bytes[sample.Below(bytes.size())] = static_cast<char>(sample.Below(256));
    try {
      ColumnPackFormat(changed[0])->NewDecoder()->Decode(changed[1], "");
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::kDamaged);
    }
  }
}

}  // namespace
}  // namespace cdrstore
