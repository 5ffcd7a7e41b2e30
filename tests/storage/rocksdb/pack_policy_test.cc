#include "storage/rocksdb/pack_policy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace cdrstore {
namespace {

TEST(PackPolicy, LeavesABurstOfLoadsToBePackedOnce) {
  const std::vector<RunShape> burst(20, {1000000});
  EXPECT_EQ(CountRunsToFold(burst, Pace::kLoading), 0);
  EXPECT_EQ(CountRunsToFold(burst, Pace::kBetween), 20);
}

TEST(PackPolicy, RewritesALargeRunOnlyForEnoughReason) {
  const RunShape late{10};
  EXPECT_EQ(CountRunsToFold(std::vector{late, RunShape{1000000, 0, true}}, Pace::kComplete), 1);
  EXPECT_EQ(CountRunsToFold(std::vector{RunShape{1000000, 10, true}}, Pace::kIdle), 0);
  EXPECT_EQ(CountRunsToFold(std::vector{RunShape{1000000, 10, true}}, Pace::kComplete), 1);
  EXPECT_EQ(CountRunsToFold(std::vector{RunShape{1000000, 100000, true}}, Pace::kIdle), 1);
}

TEST(PackPolicy, KeepsRunsFewAndRewritesLogarithmicAtEveryPace) {
  for (const Pace pace : {Pace::kLoading, Pace::kBetween, Pace::kIdle}) {
    constexpr uint64_t kLoads = 20000;
    std::vector<RunShape> runs;
    uint64_t rewritten = 0;
    for (uint64_t load = 0; load < kLoads; ++load) {
      runs.insert(runs.begin(), {1});
      while (const size_t count = CountRunsToFold(runs, pace)) {
        RunShape folded{.packed = true};
        for (size_t i = 0; i < count; ++i) folded.rows += runs[i].rows;
        rewritten += folded.rows;
        runs.erase(runs.begin(), runs.begin() + static_cast<ptrdiff_t>(count));
        runs.insert(std::ranges::upper_bound(runs, folded.rows, {}, &RunShape::rows), folded);
      }
      ASSERT_LT(runs.size(), kMostRuns / 2);
    }
    EXPECT_LT(rewritten / kLoads, pace == Pace::kLoading ? 6 : 16);
  }
}

}  // namespace
}  // namespace cdrstore
