#include "storage/retention.h"

#include <gtest/gtest.h>

namespace cdrstore {
namespace {

constexpr Month kMadeIn{201701};

TEST(CurrentMonthTest, IsNeitherPastTheClockNorPastTheRecords) {
  const std::map<Month, uint64_t> stored{{{201703}, 1000}, {{201704}, 1000}, {{209901}, 1000}};
  EXPECT_EQ(CurrentMonth(stored, {201704}, kMadeIn), Month{201704});
  EXPECT_EQ(CurrentMonth(stored, {205001}, kMadeIn), Month{201704});
  EXPECT_EQ(CurrentMonth(stored, {197001}, kMadeIn), std::nullopt);
}

TEST(CurrentMonthTest, ANewMonthCountsOnceItHoldsMoreThanStrayRecords) {
  EXPECT_EQ(CurrentMonth({{{201704}, 1000}, {{205001}, 10}}, {205001}, kMadeIn), Month{201704});
  EXPECT_EQ(CurrentMonth({{{201704}, 1000}, {{201705}, 11}}, {201705}, kMadeIn), Month{201705});
  EXPECT_EQ(CurrentMonth({{{201601}, 1000}, {kMadeIn, 1}}, kMadeIn, kMadeIn), kMadeIn);
}

}  // namespace
}  // namespace cdrstore
