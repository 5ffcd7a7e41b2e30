#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/scan.h"
#include "storage/store.h"
#include "tests/support/temp_directory.h"

namespace cdrstore {

struct TestRecord {
  std::string subscriber;
  WallTime time = 0;
  std::string type;
  std::string text;

  Row ToRow(LoadId load = 0) const { return {subscriber, time, type, text, load}; }
  auto operator<=>(const TestRecord&) const = default;
};

using TestRecords = std::vector<TestRecord>;

void PrintTo(const TestRecord& record, std::ostream* out);

inline constexpr const char* kNumber = "13900000412";

// `time` is YYYYMMDDhhmmss.
TestRecord Call(std::string_view time, const std::string& note, const std::string& number = kNumber,
                const std::string& type = "P");

// A store of its own, with verbs. It is embedded, unless CDRSTORE_TEST_HBASE names a gateway;
// CDRSTORE_TEST_KEYS may then name a key strategy.
class StoreTest : public testing::Test {
 protected:
  StoreTest();

  void Reopen();
  // Stages the records as a new load, and returns the entry that would commit it.
  LedgerEntry StageFile(Staging& staging, const TestRecords& records);
  LoadId Load(const TestRecords& records, const std::vector<LoadId>& replacing = {});
  void Withdraw(LoadId id);
  void Commit(const Change& change, Staging* staging = nullptr);
  void Pack() { store->Pack({}); }

  TestRecords Query(const RecordQuery& query = {{kNumber}});
  static TestRecords Drain(RecordCursor cursor, size_t limit = SIZE_MAX);
  // The whole answer, read `limit` at a time from a new snapshot each.
  TestRecords Pages(RecordQuery query, size_t limit);
  // Sorted.
  TestRecords WholeMonth(Month month);

  TempDirectory folder;
  StorageSettings settings;
  std::unique_ptr<Store> store;
};

}  // namespace cdrstore
