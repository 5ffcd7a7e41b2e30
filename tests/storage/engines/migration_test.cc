// From an embedded store into whichever engine is under test, and back.

#include "storage/engines/migration.h"

#include <gmock/gmock.h>

#include "storage/engines/open_store.h"
#include "tests/storage/engines/store_fixture.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

using testing::ElementsAre;

class Migrating : public StoreTest {
 protected:
  Migrating() : target(settings) {
    target.path += "-target";
    target.hbase.table_namespace += "_target";
    settings.engine = EngineKind::kRocksDb;
    Reopen();
  }

  void SwitchToTarget() {
    settings = target;
    Reopen();
  }

  const TestRecord april = Call("20170418092802", "april");
  const TestRecord wrong = Call("20170418092803", "wrong");
  const TestRecord may = Call("20170518092802", "may");
  StorageSettings target;
};

TEST_F(Migrating, CarriesOverRecordsLedgerAndSecret) {
  const LoadId first = Load({april, may});
  Load({april});
  const LoadId withdrawn = Load({wrong});
  Withdraw(withdrawn);
  const std::string secret = store->secret();
  EXPECT_EQ(Migrate(*store, target, {}).rows, 3);
  EXPECT_EQ(Migrate(*store, target, {}).changes, 0);

  for (const char* next : {"-back", "-unused"}) {
    SwitchToTarget();
    EXPECT_THAT(Query(), ElementsAre(april, may));
    EXPECT_EQ(store->secret(), secret);
    EXPECT_EQ(store->ReadLedger().Find(withdrawn)->removed_because, "wrong");
    EXPECT_GT(store->ReserveLoadIds(1), withdrawn);
    target.engine = EngineKind::kRocksDb;
    target.path += next;
    Migrate(*store, target, {});
  }
  Withdraw(first);
  Pack();
  EXPECT_THAT(Query(), ElementsAre(april));
}

TEST_F(Migrating, ResumesAndCatchesUpAndIsNotServedUntilThen) {
  const LoadId old = Load({wrong});
  Load({april, may});
  const Progress failing{.on_progress = [](uint64_t done, uint64_t total) {
    if (done == total) throw Error(ErrorKind::kCancelled, "in the last month");
  }};
  EXPECT_THAT([&] { Migrate(*store, target, failing); }, Fails(ErrorKind::kCancelled));
  EXPECT_THAT([&] { OpenStore(target); }, Fails(ErrorKind::kFailed, "has not finished"));

  const TestRecord right = Call("20170418092803", "right");
  std::once_flag once;
  const Progress meddling{.on_progress = [&](uint64_t /*done*/, uint64_t total) {
    EXPECT_EQ(total, 1) << "April is not copied again";
    std::call_once(once, [&] { Load({right}, {old}); });
  }};
  EXPECT_THAT([&] { Migrate(*store, target, meddling); }, Fails(ErrorKind::kFailed, "changed"));
  EXPECT_THAT([&] { OpenStore(target); }, Fails(ErrorKind::kFailed, "has not finished"));

  EXPECT_EQ(Migrate(*store, target, {}).rows, 1);
  SwitchToTarget();
  Pack();
  EXPECT_THAT(Query(), ElementsAre(april, right, may));
}

TEST_F(Migrating, RefusesATargetThatIsAnotherStore) {
  OpenStore(target);
  EXPECT_THAT([&] { Migrate(*store, target, {}); }, Fails(ErrorKind::kInvalid, "of its own"));
}

}  // namespace
}  // namespace cdrstore
