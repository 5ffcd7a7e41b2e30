// Random histories, checked against a map of files.

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "tests/storage/engines/store_fixture.h"

namespace cdrstore {
namespace {

class RandomHistory : public StoreTest, public testing::WithParamInterface<int> {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }

  // A few busy subscribers, many quiet ones, and some that are not plain numbers.
  std::string AnySubscriber() {
    const std::vector<std::string> odd = {
        "10086", "client1", "1client", "+4412", "0", "1234567890123456789", "2234567890123456789"};
    if (Below(8) == 0) return odd[Below(odd.size())];
    return std::to_string(13900000000 + Below(Below(2) == 0 ? 3 : 300));
  }

  // Around the turn of a month, with many ties.
  WallTime AnyTime() { return Month{201705}.First() + 600 * (static_cast<int>(Below(80)) - 40); }

  TestRecords AnyFile() {
    TestRecords records(Below(3) == 0 ? Below(6000) : Below(30));
    for (TestRecord& record : records) {
      record = Call(FormatCompactTime(AnyTime()), std::string(Below(4) * 100, 'n'), AnySubscriber(),
                    Below(3) == 0 ? "S" : "P");
    }
    return records;
  }

  void Step() {
    const size_t action = Below(10);
    const LoadId victim =
        files_.empty() ? 0 : std::next(files_.begin(), Below(files_.size()))->first;
    if (action < 6 || victim == 0) {
      const TestRecords records = AnyFile();
      const bool replace = action == 0 && victim != 0;
      files_[Load(records, replace ? std::vector{victim} : std::vector<LoadId>{})] = records;
      if (replace) files_.erase(victim);
    } else if (action == 6) {
      Withdraw(victim);
      files_.erase(victim);
    } else if (action == 7) {
      Reopen();
    } else {
      Pack();
    }
  }

  template <typename Keep>
  TestRecords Expected(Keep keep) const {
    std::set<TestRecord> kept;
    for (const auto& [id, records] : files_) {
      std::copy_if(records.begin(), records.end(), std::inserter(kept, kept.end()), keep);
    }
    return {kept.begin(), kept.end()};
  }

  void CheckAnyQuery() {
    RecordQuery query{{AnySubscriber()}, Below(4) == 0 ? "S" : ""};
    if (Below(2) == 0) query.range.from = AnyTime();
    if (Below(2) == 0) query.range.to = AnyTime();
    TestRecords expected = Expected([&](const TestRecord& record) {
      return record.subscriber == query.range.subscriber && record.time >= query.range.from &&
             record.time <= query.range.to && (query.type.empty() || record.type == query.type);
    });
    const auto key = [](const TestRecord& r) {
      return std::tuple(r.time, r.type, Fingerprint(r.text));
    };
    std::sort(expected.begin(), expected.end(),
              [&](const TestRecord& a, const TestRecord& b) { return key(a) < key(b); });
    if (Below(2) == 0) {
      query.range.order = Order::kNewestFirst;
      std::reverse(expected.begin(), expected.end());
    }
    EXPECT_EQ(Pages(query, 20 + Below(300)), expected);
  }

 private:
  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  std::map<LoadId, TestRecords> files_;
};

TEST_P(RandomHistory, AnswersAsTheModelDoes) {
  for (int step = 0; step < 30 && !HasFailure(); ++step) {
    Step();
    for (int query = 0; query < 8; ++query) CheckAnyQuery();
  }
  for (const Month month : {Month{201704}, Month{201705}}) {
    EXPECT_EQ(WholeMonth(month),
              Expected([&](const TestRecord& record) { return Month::Of(record.time) == month; }));
  }
}

INSTANTIATE_TEST_SUITE_P(Conformance, RandomHistory, testing::Values(1, 2));

}  // namespace
}  // namespace cdrstore
