#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Which runs of a month to fold into one. A query reads every run, so few are good; but each fold
// rewrites its rows, so a large run is folded only with enough others to be worth it.
namespace cdrstore {

// Loading waits while a month has this many runs.
inline constexpr size_t kMostRuns = 64;

enum class Pace {
  kLoading,   // Files are being loaded this moment: pack only to keep queries bounded.
  kBetween,   // They are arriving, with time to spare.
  kIdle,      // None has come for a while.
  kComplete,  // An operator asked.
};

struct RunShape {
  uint64_t rows = 0;
  uint64_t dead_rows = 0;
  bool packed = false;
};

// How many of `runs`, which are sorted by size, to fold, starting with the smallest.
size_t CountRunsToFold(std::span<const RunShape> runs, Pace pace);

}  // namespace cdrstore
