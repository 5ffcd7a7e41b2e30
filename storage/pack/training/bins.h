#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "storage/pack/model.h"

namespace cdrstore::pack {

// The numbers that a slot coded in each Way.
using NumbersByWay = std::array<std::vector<int64_t>, kWays>;

// Bins that code numbers like these in few bits, and any other number somehow. `largest` is the
// largest value that they stood for.
std::vector<Bin> ChooseBins(NumbersByWay numbers, uint64_t largest);

// About how many bits each of a few numbers would take, once they had bins.
double EstimateBits(std::vector<int64_t> numbers);

}  // namespace cdrstore::pack
