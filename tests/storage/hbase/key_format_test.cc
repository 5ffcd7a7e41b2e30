#include "storage/hbase/key_format.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/errors.h"

namespace cdrstore::hbase {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::string_literals;

const WallTime kMorning = *ParseCompactTime("20170418092802");

std::string KeyOf(const KeyFormat& keys, const Row& row) {
  std::string key = "left from the last row";
  keys.Encode(row, key);
  return key;
}

bool Holds(const KeyRange& range, const std::string& key) {
  return key >= range.start && (range.stop.empty() || key < range.stop);
}

std::vector<std::string> ProblemsOf(const std::string& yaml) {
  Section section = Section::Parse(yaml, "test", "/");
  ReadHbaseSettings(section);
  return section.Problems();
}

// These bytes are stored, so they must never change.
TEST(KeyFormat, WritesTheDocumentedKeys) {
  const Row row{"13900000412", kMorning, "P", "P|P11|PW|||13900000412|20170418|092802|$"};
  const std::string key = "21400000931  20170418092802P  23uLA7Q-vjVzeEX";
  EXPECT_EQ(KeyOf(KeyFormat({}), row), key);
  EXPECT_EQ(KeyOf(KeyFormat({KeyStrategy::kHash}), row), "979a" + key);
  EXPECT_EQ(KeyOf(KeyFormat({KeyStrategy::kSalt}), row), "\x10" + key);
  EXPECT_EQ(KeyOf(KeyFormat({}), {"sip:alice@example.org", kMorning, "NO ANSWER", row.text}),
            "137288151839~20170418092802NO!PANSWER 23uLA7Q-vjVzeEXsip:alice@example.org");
}

TEST(KeyFormat, SplitsAsHbaseDoes) {
  EXPECT_THAT(KeyFormat({}).SplitPoints(4), ElementsAre("25000000", "50000000", "75000000"));
  EXPECT_THAT(KeyFormat({KeyStrategy::kHash}).SplitPoints(3), ElementsAre("55555555", "aaaaaaaa"));
  EXPECT_THAT(KeyFormat({KeyStrategy::kSalt}).SplitPoints(2), ElementsAre("\x80\0\0\0\0\0\0\0"s));
  EXPECT_THAT(KeyFormat({}).SplitPoints(1), IsEmpty());
}

TEST(KeyFormat, RefusesAKeyThatDoesNotMatchItsText) {
  const KeyFormat keys({});
  KeyFormat::Parts parts;
  const std::string key = KeyOf(keys, {"1", kMorning, "P", "text"});
  EXPECT_THAT([&] { keys.Decode(key, "other", parts); }, Fails(ErrorKind::kDamaged));
  for (size_t size = 0; size < key.size(); ++size) {
    EXPECT_THAT([&] { keys.Decode(key.substr(0, size), "text", parts); },
                Fails(ErrorKind::kDamaged));
  }
}

TEST(HbaseSettings, RefusesPairingsThatLeaveRegionsEmpty) {
  EXPECT_THAT(ProblemsOf("split: HexStringSplit"), ElementsAre(HasSubstr("use DecimalString")));
  EXPECT_THAT(ProblemsOf("{key_strategy: hash, split: UniformSplit}"),
              ElementsAre(HasSubstr("use HexStringSplit")));
  EXPECT_THAT(ProblemsOf("{key_strategy: salt, regions: 16}"),
              ElementsAre(HasSubstr("multiple of regions")));
  EXPECT_THAT(ProblemsOf("{key_strategy: salt, split: UniformSplit, regions: 4}"), IsEmpty());
  EXPECT_THAT(ProblemsOf("namespace: 'a:b'"), ElementsAre(HasSubstr("letters, digits")));
}

class EveryStrategy : public testing::TestWithParam<KeyStrategy> {
 protected:
  // From few and awkward bytes, so that many share a beginning.
  std::string AnyText(size_t least, size_t most) {
    constexpr std::string_view kBytes = "01 !P~\t\xe6";
    std::string text(least + random() % (random() % 2 == 0 ? 3 : most - least + 1), '\0');
    for (char& byte : text) byte = kBytes[random() % kBytes.size()];
    return text;
  }

  const KeyFormat keys{{.strategy = GetParam(), .salt_buckets = 24}};
  std::mt19937 random{7};
};

TEST_P(EveryStrategy, KeepsAnySubscriberAndTypeExactlyAndInOrder) {
  for (int round = 0; round < 5000; ++round) {
    const std::string subscriber = AnyText(1, kMaxSubscriberBytes);
    const std::array types = {AnyText(0, kMaxTypeBytes), AnyText(0, kMaxTypeBytes)};
    const std::array texts = {AnyText(0, 9), AnyText(0, 9)};
    const Row left{subscriber, kMorning, types[0], texts[0]};
    const Row right{subscriber, kMorning + round % 2, types[1], texts[1]};
    const std::string key = KeyOf(keys, left);

    KeyFormat::Parts parts;
    keys.Decode(key, left.text, parts);
    ASSERT_TRUE(SameRecord(left, {parts.subscriber, parts.time, parts.type, left.text}));
    ASSERT_EQ(key.substr(keys.bucket_bytes()) <=> KeyOf(keys, right).substr(keys.bucket_bytes()),
              CompareRows(left, right));

    const auto holders = [&](WallTime from, WallTime to) {
      const auto ranges = keys.RangesOf({subscriber, from, to});
      return std::count_if(ranges.begin(), ranges.end(),
                           [&](const KeyRange& range) { return Holds(range, key); });
    };
    ASSERT_EQ(holders(kMorning, kMorning), 1);
    ASSERT_EQ(holders(kEarliestTime, kMorning - 1) + holders(kMorning + 1, kLatestTime), 0);
  }
}

TEST_P(EveryStrategy, SpreadsNeighbouringNumbersOverRegionsAndSlices) {
  constexpr size_t kParts = 12;
  const std::vector<std::string> points = keys.SplitPoints(kParts);
  std::vector<int> in_region(kParts);
  std::vector<int> in_slice(kParts);
  for (uint64_t i = 0; i < 12000; ++i) {
    const std::string number = std::to_string(13900000000 + i);
    const std::string key = KeyOf(keys, {number, kMorning, "P", number});
    ++in_region[std::upper_bound(points.begin(), points.end(), key) - points.begin()];
    for (size_t part = 0; part < kParts; ++part) {
      in_slice[part] += Holds(keys.Slice(part, kParts), key) ? 1 : 0;
    }
  }
  const auto even = testing::Each(testing::AllOf(testing::Gt(850), testing::Lt(1150)));
  EXPECT_THAT(in_region, even);
  EXPECT_THAT(in_slice, even);
  EXPECT_EQ(std::accumulate(in_slice.begin(), in_slice.end(), 0), 12000);
}

INSTANTIATE_TEST_SUITE_P(KeyFormat, EveryStrategy,
                         testing::Values(KeyStrategy::kReverse, KeyStrategy::kHash,
                                         KeyStrategy::kSalt));

}  // namespace
}  // namespace cdrstore::hbase
