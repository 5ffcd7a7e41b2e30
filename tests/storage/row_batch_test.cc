#include "storage/row_batch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <tuple>
#include <vector>

namespace cdrstore {
namespace {

TEST(RowBatch, SortsAnySubscribersByRowKey) {
  using Key = std::tuple<Month, std::string, WallTime, uint64_t, LoadId>;
  const auto key_of = [](const Row& row) {
    return Key{Month::Of(row.time), std::string(row.subscriber.rbegin(), row.subscriber.rend()),
               row.time, Fingerprint(row.text), row.load};
  };
  std::mt19937 random(1);
  RowBatch batch(8 << 20);
  std::set<Key> expected;
  for (int i = 0; i < 20000; ++i) {
    // Long shared endings of digits, behind bytes that sort before and after digits.
    std::string subscriber(random() % 18, '7');
    for (size_t n = 1 + random() % 2; n > 0; --n) subscriber.insert(0, 1, "+09a\xe6"[random() % 5]);
    const std::string text = std::to_string(random() % 3);
    const Row row{subscriber, Month{201705}.First() - 2 + static_cast<int>(random() % 4), "P", text,
                  1 + random() % 3};
    ASSERT_TRUE(batch.Add(row));
    if (row.load != 2) expected.insert(key_of(row));
  }
  batch.Discard(2);

  std::vector<Key> sorted;
  for (const auto& [month, rows] : batch.Sort()) {
    while (const Row* row = rows->Next()) sorted.push_back(key_of(*row));
  }
  EXPECT_EQ(sorted, std::vector(expected.begin(), expected.end()));
}

}  // namespace
}  // namespace cdrstore
