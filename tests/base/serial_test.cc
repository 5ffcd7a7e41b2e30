#include "base/serial.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

struct Older {
  int64_t number = 0;
  std::map<std::string, std::vector<uint64_t>> lists;

  bool operator==(const Older&) const = default;
  static auto Fields(auto& self) { return std::tie(self.number, self.lists); }
};

struct Newer {
  int64_t number = 0;
  std::map<std::string, std::vector<uint64_t>> lists;
  std::string added = "default";

  static auto Fields(auto& self) { return std::tie(self.number, self.lists, self.added); }
};

const Older kOlder{INT64_MIN, {{"", {}}, {std::string("a\0b", 3), {0, UINT64_MAX}}}};

TEST(Serial, RoundTrips) { EXPECT_EQ(Deserialize<Older>(Serialize(kOlder)), kOlder); }

TEST(Serial, AnAppendedFieldKeepsItsDefault) {
  const auto newer = Deserialize<std::vector<Newer>>(Serialize(std::vector{kOlder, kOlder}));
  EXPECT_EQ(newer.at(1).lists, kOlder.lists);
  EXPECT_EQ(newer.at(1).added, "default");
}

TEST(Serial, AnyCutIsDamage) {
  const std::string bytes = Serialize(kOlder);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { Deserialize<Older>(bytes.substr(0, size)); }, Fails(ErrorKind::kDamaged));
  }
}

TEST(Printable, SpellsOutControlsAndKeepsText) {
  EXPECT_EQ(Printable("東\x1b[2J\n\xc2\x9b¥"), "東\\x1b[2J\\x0a\\x9b¥");
}

}  // namespace
}  // namespace cdrstore
