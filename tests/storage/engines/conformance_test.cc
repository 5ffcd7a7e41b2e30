// What every engine must do.

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "tests/storage/engines/store_fixture.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Conformance = StoreTest;

const TestRecord kFirst = Call("20170418092802", "first");
const TestRecord kSecond = Call("20170418092803", "second");
const TestRecord kThird = Call("20170430235959", "third");

TEST_F(Conformance, SpansMonthsAndKeepsToItsRangeAndSubscriber) {
  const TestRecord may = Call("20170501000000", "may");
  const TestRecord sms = Call("20170418092802", "sms", kNumber, "S");
  Load({may, kThird, sms, kFirst, Call("20170418092802", "longer", "113900000412"),
        Call("20170418092802", "shorter", "3900000412")});
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(Query(), ElementsAre(kFirst, sms, kThird, may));
    EXPECT_THAT(Query({{kNumber, kThird.time, may.time, Order::kNewestFirst}}),
                ElementsAre(may, kThird));
    EXPECT_THAT(Query({{kNumber, kFirst.time + 1, kThird.time - 1}}), IsEmpty());
    EXPECT_THAT(Query({{kNumber}, "S"}), ElementsAre(sms));
    EXPECT_THAT(Query({{"412"}}), IsEmpty());
    EXPECT_THAT(WholeMonth({201705}), ElementsAre(may));
    Pack();
    Reopen();
  }
}

TEST_F(Conformance, RowsOfAnUncommittedOrRefusedLoadNeverShow) {
  Load({kFirst});
  LoadId abandoned = 0;
  {
    const auto staging = store->BeginStaging();
    abandoned = StageFile(*staging, {kSecond}).id;
    EXPECT_THAT(Query(), ElementsAre(kFirst));
  }
  {
    const auto staging = store->BeginStaging();
    LedgerEntry refused = StageFile(*staging, {kThird});
    refused.state = LoadState::kRefused;
    Commit({.added = {refused}}, staging.get());
  }
  Reopen();
  EXPECT_GT(Load({kFirst}), abandoned + 1);
  EXPECT_THAT(Query(), ElementsAre(kFirst));
}

TEST_F(Conformance, ARecordInTwoFilesShowsOnceUntilBothAreWithdrawn) {
  const LoadId one = Load({kFirst, kSecond, kFirst});
  const LoadId two = Load({kFirst, kThird});
  Pack();
  {
    RecordCursor cursor = ScanRecords(store->TakeSnapshot(), {{kNumber}});
    ASSERT_NE(cursor.Next(), nullptr);
    EXPECT_THAT(cursor.loads(), ElementsAre(one, two));
  }
  EXPECT_THAT(Query(), ElementsAre(kFirst, kSecond, kThird));
  Withdraw(two);
  Pack();
  EXPECT_THAT(Query(), ElementsAre(kFirst, kSecond));
  Withdraw(one);
  EXPECT_THAT(Query(), IsEmpty());
  EXPECT_THAT([&] { Withdraw(one); }, Fails(ErrorKind::kFailed, "not loaded"));
}

TEST_F(Conformance, ASnapshotStaysAsItWas) {
  const LoadId old = Load({kFirst});
  const Snapshot before = store->TakeSnapshot();
  Load({kSecond}, {old});
  EXPECT_THAT(Drain(ScanRecords(before, {{kNumber}})), ElementsAre(kFirst));
  EXPECT_THAT(Query(), ElementsAre(kSecond));
}

TEST_F(Conformance, NoQuerySeesBothVersionsOfAReplacedFileOrNeither) {
  LoadId current = Load({Call("20170418092802", "0"), Call("20170518092802", "0")});
  store->StartUpkeep();
  std::atomic<int> queries = 0;
  const std::jthread reader([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++queries) {
      const TestRecords records = Query();
      ASSERT_EQ(records.size(), 2);
      EXPECT_EQ(records[0].text.substr(28), records[1].text.substr(28));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  for (int version = 1; version < 20 || (queries < 20 && !HasFailure()); ++version) {
    const std::string note = std::to_string(version);
    current = Load({Call("20170418092802", note), Call("20170518092802", note)}, {current});
    if (version % 5 == 0) Pack();
  }
}

TEST_F(Conformance, PagesThroughThousandsOfRecordsInOneSecond) {
  TestRecords records;
  for (int id = 0; id < 2000; ++id) records.push_back(Call("20170418092802", std::to_string(id)));
  Load(records);
  std::sort(records.begin(), records.end(), [](const TestRecord& a, const TestRecord& b) {
    return std::is_lt(CompareRows(a.ToRow(), b.ToRow()));
  });
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Pages({{kNumber}}, 150), records);
    EXPECT_EQ(Pages({{.subscriber = kNumber, .order = Order::kNewestFirst}}, 150),
              TestRecords(records.rbegin(), records.rend()));
    Pack();
  }
}

TEST_F(Conformance, KeepsRecordsAtEveryLimit) {
  const std::string subscriber = "sip:" + std::string(kMaxSubscriberBytes - 10, '7') + "東西";
  const TestRecord largest{subscriber, kFirst.time, std::string(kMaxTypeBytes, 'T'),
                           std::string(kMaxRecordBytes, 'x')};
  const TestRecord untyped{subscriber, kFirst.time, "", "y"};
  Load({largest, untyped});
  EXPECT_THAT(Query({{subscriber}}), ElementsAre(untyped, largest));
  Pack();
  EXPECT_THAT(Query({{subscriber}}), ElementsAre(untyped, largest));
}

TEST_F(Conformance, AnExpiredMonthIsGone) {
  const TestRecord may = Call("20170501000000", "may");
  Load({kFirst, may});
  Commit({.expire_before = {201705}});
  EXPECT_THAT(Query(), ElementsAre(may));
  Pack();
  Reopen();
  EXPECT_THAT(Query(), ElementsAre(may));
  EXPECT_EQ(store->TakeSnapshot().loads->earliest_kept(), Month{201705});
  EXPECT_THAT(store->TakeSnapshot().tables->Usage(),
              ElementsAre(testing::Field(&MonthUsage::month, Month{201705})));
}

TEST_F(Conformance, TheLedgerTellsWhatBecameOfEachFile) {
  const LoadId old = Load({kFirst, kFirst});
  const LoadId rerated = Load({kSecond, kThird}, {old});
  const std::string secret = store->secret();
  Reopen();
  EXPECT_EQ(store->secret(), secret);

  const Ledger& ledger = store->ReadLedger();
  const LedgerEntry entry = ledger.Find(old).value();
  EXPECT_EQ(entry.state, LoadState::kReplaced);
  EXPECT_EQ(entry.duplicate, 1);
  EXPECT_EQ(entry.removed_by, "tester");
  EXPECT_EQ(entry.removed_because, "re-rated");
  EXPECT_THAT(entry.replaced_by, ElementsAre(rerated));
  EXPECT_FALSE(ledger.Find(rerated + 1));
  EXPECT_THAT(ledger.WithHash(entry.hash), ElementsAre(testing::Field(&LoadSummary::id, old)));
  EXPECT_THAT(ledger.WithName("nothing"), IsEmpty());
  EXPECT_THAT(ledger.StoredByMonth(), ElementsAre(testing::Pair(Month{201704}, 2)));

  std::vector<LoadId> loaded;
  ledger.ForEach([](const LoadSummary& load) { return load.state == LoadState::kLoaded; },
                 [&](const LedgerEntry& each) { loaded.push_back(each.id); });
  EXPECT_THAT(loaded, ElementsAre(rerated));
}

TEST_F(Conformance, RefusesAnotherZone) {
  settings.time_zone = "UTC";
  EXPECT_THAT([&] { Reopen(); }, Fails(ErrorKind::kInvalid, "made with Asia/Shanghai"));
}

}  // namespace
}  // namespace cdrstore
