#include "tests/storage/engines/store_fixture.h"

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>

#include "storage/engines/open_store.h"

namespace cdrstore {

void PrintTo(const TestRecord& record, std::ostream* out) { *out << record.text.substr(0, 80); }

TestRecord Call(std::string_view time, const std::string& note, const std::string& number,
                const std::string& type) {
  return {number, ParseCompactTime(time).value(), type,
          fmt::format("{}|{}|{}|{}|$", type, number, time, note)};
}

StoreTest::StoreTest() {
  settings.path = folder.path() / "data";
  settings.reserve_bytes = 0;
  if (const char* gateway = std::getenv("CDRSTORE_TEST_HBASE")) {
    settings.engine = EngineKind::kHbase;
    const char* keys = std::getenv("CDRSTORE_TEST_KEYS");
    Section hbase = Section::Parse(
        fmt::format("{{gateways: '{}', namespace: test{}, key_strategy: {}, regions: 2, "
                    "read_timeout: 2m}}",
                    gateway, std::random_device()(), keys != nullptr ? keys : "reverse"),
        "test", folder.path());
    settings.hbase = ReadHbaseSettings(hbase);
    EXPECT_EQ(hbase.Problems(), std::vector<std::string>());
  }
  Reopen();
}

void StoreTest::Reopen() {
  store.reset();
  store = OpenStore(settings);
}

LedgerEntry StoreTest::StageFile(Staging& staging, const TestRecords& records) {
  LedgerEntry entry{.id = store->ReserveLoadIds(1)};
  entry.name = fmt::format("file{}", entry.id);
  entry.hash = fmt::format("hash{}", entry.id);
  RowBatch batch(1 << 20);
  for (const TestRecord& record : records) {
    while (!batch.Add(record.ToRow(entry.id))) Stage(batch, staging);
  }
  Stage(batch, staging);
  for (const TestRecord& record : std::set(records.begin(), records.end())) {
    ++entry.stored;
    ++entry.stored_by_month[Month::Of(record.time)];
  }
  entry.read = records.size();
  entry.duplicate = entry.read - entry.stored;
  return entry;
}

LoadId StoreTest::Load(const TestRecords& records, const std::vector<LoadId>& replacing) {
  const auto staging = store->BeginStaging();
  Change change{.actor = "tester", .added = {StageFile(*staging, records)}};
  const LoadId id = change.added.front().id;
  for (const LoadId old : replacing) change.removed.push_back({old, "re-rated", {id}});
  Commit(change, staging.get());
  return id;
}

void StoreTest::Withdraw(LoadId id) { Commit({.actor = "tester", .removed = {{id, "wrong"}}}); }

void StoreTest::Commit(const Change& change, Staging* staging) {
  store->Commit(staging, [&](const Ledger&) { return change; });
}

TestRecords StoreTest::Drain(RecordCursor cursor, size_t limit) {
  TestRecords records;
  while (const Row* row = records.size() < limit ? cursor.Next() : nullptr) {
    records.push_back(
        {std::string(row->subscriber), row->time, std::string(row->type), std::string(row->text)});
  }
  return records;
}

TestRecords StoreTest::Query(const RecordQuery& query) {
  return Drain(ScanRecords(store->TakeSnapshot(), query));
}

TestRecords StoreTest::Pages(RecordQuery query, size_t limit) {
  TestRecords records;
  while (true) {
    const TestRecords page = Drain(ScanRecords(store->TakeSnapshot(), query), limit);
    if (page.empty()) return records;
    records.insert(records.end(), page.begin(), page.end());
    query.after = Position::Of(page.back().ToRow());
  }
}

TestRecords StoreTest::WholeMonth(Month month) {
  TestRecords records;
  for (RecordCursor& part : ScanMonthRecords(store->TakeSnapshot(), month, 5)) {
    const TestRecords more = Drain(std::move(part));
    records.insert(records.end(), more.begin(), more.end());
  }
  std::sort(records.begin(), records.end());
  return records;
}

}  // namespace cdrstore
