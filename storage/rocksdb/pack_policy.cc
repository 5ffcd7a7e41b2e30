#include "storage/rocksdb/pack_policy.h"

#include <algorithm>
#include <array>

namespace cdrstore {
namespace {

// Bounds the memory of one fold, which holds a pack of each run on each thread.
constexpr size_t kMostFolded = 2 * kMostRuns;

struct FoldRule {
  size_t fewest_runs;
  // A packed run joins if it has at most this many times the rows of all smaller runs,
  double size_ratio;
  // or if more than this share of it is withdrawn.
  double dead_share;
};

constexpr std::array<FoldRule, 4> kFoldRules = {{
    {kMostRuns / 2, 0.25, 1.0},  // kLoading
    {6, 1.0, 0.5},               // kBetween
    {1, 2.0, 1.0 / 64},          // kIdle
    {1, 8.0, 0.0},               // kComplete
}};

}  // namespace

size_t CountRunsToFold(std::span<const RunShape> runs, Pace pace) {
  const FoldRule& rule = kFoldRules[static_cast<size_t>(pace)];
  size_t count = 0;
  double smaller_rows = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto rows = static_cast<double>(runs[i].rows);
    if (!runs[i].packed || rows <= rule.size_ratio * smaller_rows ||
        static_cast<double>(runs[i].dead_rows) > rule.dead_share * rows) {
      count = i + 1;
    }
    smaller_rows += rows;
  }
  // However their sizes fall, too many runs must become fewer.
  if (runs.size() >= kMostRuns / 2) return std::clamp(count, kMostRuns / 8, kMostFolded);
  return count >= rule.fewest_runs ? count : 0;
}

}  // namespace cdrstore
