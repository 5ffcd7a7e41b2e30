// What only the embedded engine does: packing, and noticing damage to its files.

#include <gmock/gmock.h>

#include <fstream>

#include "base/serial.h"
#include "storage/engines/open_store.h"
#include "tests/storage/engines/store_fixture.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

class Embedded : public StoreTest {
 protected:
  void SetUp() override {
    if (settings.engine != EngineKind::kRocksDb) GTEST_SKIP();
  }

  static TestRecords Calls(int count, int first = 0) {
    TestRecords records;
    for (int i = first; i < first + count; ++i) {
      records.push_back(Call(FormatCompactTime(Month{201704}.First() + i),
                             std::to_string(Fingerprint(std::to_string(i)))));
    }
    return records;
  }

  MonthUsage Usage() { return store->TakeSnapshot().tables->Usage().at(0); }

  fs::path Largest(std::string_view name_part) const {
    fs::path largest;
    for (const auto& file : fs::directory_iterator(settings.path / "rocksdb")) {
      if (file.path().filename().native().find(name_part) != std::string::npos &&
          (largest.empty() || file.file_size() > fs::file_size(largest))) {
        largest = file;
      }
    }
    return largest;
  }
};

TEST_F(Embedded, PackingShrinksAndFreesWhatWasWithdrawn) {
  Load(Calls(3000));
  const LoadId wrong = Load(Calls(3000, 3000));
  const uint64_t fresh_bytes = Usage().disk_bytes;
  Pack();
  const uint64_t packed_bytes = Usage().disk_bytes;
  EXPECT_EQ(Usage().unpacked_rows, 0);
  EXPECT_LT(packed_bytes, fresh_bytes);
  Withdraw(wrong);
  Pack();
  EXPECT_LT(Usage().disk_bytes, packed_bytes * 0.7);
  EXPECT_LE(fs::file_size(Largest(".sst")), Usage().disk_bytes);
  EXPECT_EQ(Query(), Calls(3000));
}

TEST_F(Embedded, ALargeBatchIsSplitByFieldAtOnce) {
  const TestRecords records = Calls(60000);
  RowBatch batch(32 << 20);
  const LoadId id = store->ReserveLoadIds(1);
  for (const TestRecord& record : records) ASSERT_TRUE(batch.Add(record.ToRow(id)));
  auto staging = store->BeginStaging();
  Stage(batch, *staging);
  Commit({.added = {{.id = id, .stored_by_month = {{{201704}, records.size()}}}}}, staging.get());
  staging.reset();
  Reopen();
  EXPECT_EQ(Usage().unpacked_rows, records.size());
  EXPECT_LT(Usage().disk_bytes, 20 * records.size());
  EXPECT_EQ(Query(), records);
}

TEST_F(Embedded, PackingLearnsFromTheWholeMonthOfABusySubscriber) {
  TestRecords records;
  for (int i = 0; i < 40000; ++i) {
    const std::string time = FormatCompactTime(Month{201704}.First() + WallTime{60} * i);
    records.push_back(Call(time, std::to_string(i), kNumber, i < 2000 ? "P" : "V"));
  }
  Load(records);
  Pack();
  EXPECT_LT(Usage().disk_bytes, 2 * records.size());
  EXPECT_EQ(Query(), records);
}

TEST_F(Embedded, AFewLateRecordsLeaveTheMonthAsItIs) {
  Load(Calls(5000));
  Pack();
  const fs::path month = Largest(".sst");
  Load(Calls(10, 5000));
  Pack();
  EXPECT_EQ(Largest(".sst"), month);
  EXPECT_EQ(Query(), Calls(5010));
}

TEST_F(Embedded, AScanOutlivesThePackingOfItsRuns) {
  const LoadId id = Load(Calls(3000));
  const Snapshot before = store->TakeSnapshot();
  Withdraw(id);
  Pack();
  EXPECT_EQ(Drain(ScanRecords(before, {{kNumber}})), Calls(3000));
}

TEST_F(Embedded, LoadingPacksRatherThanLetRunsPileUp) {
  for (int i = 0; i < 70; ++i) Load(Calls(1, i));
  EXPECT_LT(Usage().unpacked_rows, 64);
  EXPECT_EQ(Query(), Calls(70));
}

TEST_F(Embedded, LoadingWaitsForRoomOnTheDisk) {
  settings.reserve_bytes = uint64_t{1} << 60;
  Reopen();
  EXPECT_THAT([&] { Load(Calls(1)); }, Fails(ErrorKind::kUnavailable, "nearly full"));
}

TEST_F(Embedded, ACheckpointOpensAsAStore) {
  Load(Calls(100));
  store->engine().Checkpoint(folder.path() / "copy");
  Load(Calls(100, 100));
  Pack();
  settings.path = folder.path() / "copy";
  Reopen();
  EXPECT_EQ(Query(), Calls(100));
}

TEST_F(Embedded, AFlippedByteFailsTheScan) {
  Load(Calls(5000));
  store.reset();
  const fs::path file = Largest(".sst");
  {
    std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary);
    const auto middle = static_cast<std::streamoff>(fs::file_size(file) / 2);
    const int old = bytes.seekg(middle).get();
    bytes.seekp(middle).put(static_cast<char>(old ^ 1));
  }
  Reopen();
  EXPECT_THAT([&] { Query(); }, Fails(ErrorKind::kDamaged));
  EXPECT_THAT([&] { Pack(); }, Fails(ErrorKind::kDamaged));
  EXPECT_THAT([&] { store->engine().VerifyChecksums(); }, Fails(ErrorKind::kDamaged));
}

class CutFile : public Embedded, public testing::WithParamInterface<const char*> {};

TEST_P(CutFile, KeepsTheStoreFromOpening) {
  Load(Calls(5000));
  store.reset();
  const fs::path file = Largest(GetParam());
  fs::resize_file(file, fs::file_size(file) - 10);
  EXPECT_THAT([&] { Reopen(); }, Fails(ErrorKind::kDamaged));
}

INSTANTIATE_TEST_SUITE_P(Embedded, CutFile, testing::Values(".sst", ".log", "MANIFEST", "CURRENT"));

TEST_F(Embedded, ALostCurrentFileIsNotTakenForANewStore) {
  Load(Calls(10));
  store.reset();
  fs::remove(Largest("CURRENT"));
  EXPECT_THAT([&] { Reopen(); }, Fails(ErrorKind::kDamaged, "CURRENT is missing"));
}

TEST_F(Embedded, RefusesAnUnknownFormat) {
  settings.path = folder.path() / "future";
  OpenEngine(settings)->Append(1, Serialize(Change{.number = 1, .properties = {{"format", "2"}}}),
                               nullptr);
  EXPECT_THAT([&] { Reopen(); }, Fails(ErrorKind::kFailed, "format 2"));
}

}  // namespace
}  // namespace cdrstore
