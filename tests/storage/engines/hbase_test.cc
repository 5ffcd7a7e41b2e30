// What only the HBase engine does: sharing a store, cleaning up, and minding whose table it is.

#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <thread>

#include "storage/engines/open_store.h"
#include "storage/hbase/admin.h"
#include "tests/storage/engines/store_fixture.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class OnHbase : public StoreTest {
 protected:
  void SetUp() override {
    if (settings.engine != EngineKind::kHbase) GTEST_SKIP();
  }

  std::string TableOf(const std::string& name) const {
    return settings.hbase.table_namespace + ":" + name;
  }

  // The loads that have cells in April's table, whatever the ledger says of them.
  std::multiset<LoadId> StoredLoads() {
    std::multiset<LoadId> loads;
    for (const auto& row : client.Read(TableOf("sdetail_201704"), {.all_versions = true})) {
      for (const hbase::Cell& cell : row.cells) loads.insert(cell.version);
    }
    return loads;
  }

  const TestRecord one = Call("20170418092802", "one");
  const TestRecord two = Call("20170418092803", "two");
  hbase::Client client{settings.hbase};
  hbase::Admin admin{client};
};

TEST_F(OnHbase, ServersSeeEachOthersCommitsAtOnceAndLoseNone) {
  const auto other = OpenStore(settings);
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(other->ReadLedger().Property("round"), round > 0 ? std::to_string(round - 1) : "");
    Commit({.properties = {{"round", std::to_string(round)}}});
  }
  const auto count_up = [](Store* server) {
    for (int i = 0; i < 10; ++i) {
      server->Commit(nullptr, [](const Ledger& ledger) {
        return Change{.properties = {{"count", ledger.Property("count") + "x"}}};
      });
    }
  };
  std::jthread rival(count_up, other.get());
  count_up(store.get());
  rival.join();
  EXPECT_EQ(store->ReadLedger().Property("count").size(), 20);
  EXPECT_NE(store->ReserveLoadIds(1), other->ReserveLoadIds(1));

  const std::string larger_than_a_cell(11 << 20, 'x');
  Commit({.properties = {{"large", larger_than_a_cell}}});
  EXPECT_TRUE(other->ReadLedger().Property("large") == larger_than_a_cell);
}

TEST_F(OnHbase, CleanUpRemovesOnlyWhatNoQueryWillSee) {
  const LoadId kept = Load({one});
  const LoadId withdrawn = Load({one, two});
  {
    const auto dropped = store->BeginStaging();
    StageFile(*dropped, {one});
    const auto staging = store->BeginStaging();
    LedgerEntry repeat = StageFile(*staging, {one});
    repeat.state = LoadState::kRepeat;
    Commit({.added = {repeat}}, staging.get());
  }
  const auto running = store->BeginStaging();
  const LedgerEntry late = StageFile(*running, {two});
  std::optional<Snapshot> before = store->TakeSnapshot();
  Withdraw(withdrawn);

  Pack();
  EXPECT_THAT(StoredLoads(), ElementsAre(kept, withdrawn, withdrawn, late.id));
  EXPECT_THAT(Drain(ScanRecords(*before, {{kNumber}})), ElementsAre(one, two));
  before.reset();
  const auto other = OpenStore(settings);
  while (other->engine().Tidy(*other, TidyEffort::kBackground, {})) continue;
  EXPECT_EQ(StoredLoads().count(withdrawn), 2) << "cleanup_delay has not passed";
  other->Pack({});
  EXPECT_THAT(StoredLoads(), ElementsAre(kept, late.id));

  Commit({.added = {late}}, running.get());
  EXPECT_THAT(Query(), ElementsAre(one, two));
}

TEST_F(OnHbase, AScanThatAnotherServersCleanUpOvertakesFails) {
  const TestRecord may = Call("20170501000000", "may");
  const LoadId withdrawn = Load({one});
  Load({two, may});
  const Snapshot before = store->TakeSnapshot();
  Withdraw(withdrawn);
  const Snapshot after = store->TakeSnapshot();
  const auto other = OpenStore(settings);
  other->Pack({});
  const auto overtaken = Fails(ErrorKind::kUnavailable, "during this scan");
  EXPECT_THAT([&] { Drain(ScanRecords(before, {{kNumber}})); }, overtaken);
  EXPECT_THAT(Drain(ScanRecords(before, {{kNumber, may.time}})), ElementsAre(may));
  EXPECT_THAT(Drain(ScanRecords(after, {{kNumber}})), ElementsAre(two, may));

  Commit({.expire_before = {201705}});
  other->Pack({});
  EXPECT_FALSE(admin.Describe(TableOf("sdetail_201704")));
  EXPECT_THAT([&] { Drain(ScanRecords(after, {{kNumber}})); }, overtaken);
}

TEST_F(OnHbase, ALoadThatWasGivenUpForDeadCannotCommit) {
  auto stalled = store->BeginStaging();
  const LedgerEntry entry = StageFile(*stalled, {one});
  settings.hbase.abandon_after = 1ms;
  const auto other = OpenStore(settings);
  other->Pack({});
  EXPECT_THAT(StoredLoads(), IsEmpty());

  const LedgerEntry woken = StageFile(*stalled, {two});
  const Change change{.added = {entry, woken}};
  EXPECT_THAT([&] { Commit(change, stalled.get()); }, Fails(ErrorKind::kUnavailable, "given up"));
  stalled.reset();
  Pack();
  EXPECT_THAT(StoredLoads(), IsEmpty());
}

TEST_F(OnHbase, KeepsRecordsWithOneFingerprintApartAndInOrder) {
  // XXH3 ignores the eight bytes that follow these.
  const std::string blinding = "\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe";
  TestRecords records;
  for (int i = 0; i < 700; ++i) {
    records.push_back({kNumber, one.time, "P", fmt::format("{}{:08}{:16}", blinding, i, "")});
    ASSERT_EQ(Fingerprint(records.back().text), Fingerprint(records.front().text));
  }
  records.push_back(two);
  Load(records);
  EXPECT_EQ(Query(), records);
  std::reverse(records.begin(), records.end());
  EXPECT_EQ(Query({{.subscriber = kNumber, .order = Order::kNewestFirst}}), records);
}

TEST_F(OnHbase, LeavesSomebodyElsesTableAlone) {
  const std::string table = TableOf("sdetail_201704");
  admin.Create(table, {});
  client.Put(table, {"theirs", {{"d1", "their record", 77}}});
  EXPECT_THAT([&] { Load({one}); }, Fails(ErrorKind::kUnavailable, "not made by this store"));
  Commit({.expire_before = {201705}});
  Pack();
  EXPECT_THAT(StoredLoads(), ElementsAre(77));
}

TEST_F(OnHbase, AChangedRowOrAMissingTableIsDamage) {
  Load({one});
  const std::string table = TableOf("sdetail_201704");
  hbase::StoredRow row = client.Read(table, {}).at(0);
  row.cells.at(0).value += "!";
  client.Put(table, row);
  EXPECT_THAT([&] { Query(); }, Fails(ErrorKind::kDamaged, "does not match"));

  admin.Drop(table);
  Reopen();
  const auto missing = Fails(ErrorKind::kDamaged, "is missing");
  EXPECT_THAT([&] { Query(); }, missing);
  EXPECT_THAT([&] { Load({two}); }, missing);
  EXPECT_THAT([&] { store->engine().VerifyChecksums(); }, missing);
}

TEST_F(OnHbase, RefusesOtherKeys) {
  settings.hbase.keys.subscriber_width = 20;
  EXPECT_THAT([&] { Reopen(); }, Fails(ErrorKind::kInvalid, "subscriber_width: 13"));
}

}  // namespace
}  // namespace cdrstore
