#include "protocol/cursor.h"

#include "tests/support/errors.h"

namespace cdrstore {
namespace {

TEST(CursorTest, CarriesTheExtremesOfEveryPart) {
  const CursorSeal seal("secret", "query");
  for (const CursorPlace& place : {CursorPlace{kEarliestTime, "", 0},
                                   CursorPlace{kLatestTime, "ABCDEFGHIJKLMNOP", UINT64_MAX}}) {
    EXPECT_THAT(seal.Seal(place), testing::MatchesRegex("[A-Za-z0-9+/]{64}"));
    EXPECT_EQ(CursorSeal("secret", "query").Open(seal.Seal(place)), place);
  }
}

TEST(CursorTest, OpensOnlyUnchangedForItsStoreAndQuery) {
  const CursorSeal seal("secret", "query");
  const std::string cursor = seal.Seal({1492507682, "P", 7});
  EXPECT_THAT([&] { CursorSeal("other", "query").Open(cursor); },
              Fails(ErrorKind::kInvalid, "this store"));
  EXPECT_THAT([&] { CursorSeal("secret", "other").Open(cursor); },
              Fails(ErrorKind::kInvalid, "another query"));
  for (size_t i = 0; i < cursor.size(); ++i) {
    std::string changed = cursor;
    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    EXPECT_THAT([&] { seal.Open(changed); }, Fails(ErrorKind::kInvalid));
  }
}

TEST(CursorTest, NeighbouringPlacesLookUnrelated) {
  const CursorSeal seal("secret", "query");
  const std::string one = seal.Seal({1492507682, "P", 7});
  const std::string other = seal.Seal({1492507682, "P", 6});
  for (size_t i = 0; i < one.size(); i += 4) EXPECT_NE(one.substr(i, 4), other.substr(i, 4));
}

}  // namespace
}  // namespace cdrstore
