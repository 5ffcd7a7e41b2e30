#pragma once

#include <cstdint>
#include <vector>

#include "storage/pack/scratch.h"

namespace cdrstore::pack {

// What the literals and steady steps of a shape last printed for the current subscriber. Most of a
// record is the same as the one before, so it is compared or copied in a few long pieces.
struct Backdrop {
  uint64_t segment = 0;  // It is valid in that segment only. They count from 1.
  Scratch text;
  std::vector<uint32_t> sizes;  // Of the piece before each lively step.
};

}  // namespace cdrstore::pack
