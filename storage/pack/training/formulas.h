#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "storage/pack/model.h"

namespace cdrstore::pack {

using Series = std::vector<uint64_t>;

// What a register held each time that a slot was coded.
struct Source {
  Register name;
  const Series* values;
};

struct FittedFormula {
  Formula formula;
  double bits = 0;  // For each value, estimated.
};

// The formula over `sources` that best predicts `values` at the indexes `rows`. `previous` are
// the sources that hold earlier values of the same thing.
FittedFormula FitFormula(const Series& values, std::span<const uint32_t> rows,
                         std::span<const Source> sources, std::span<const Source> previous);

}  // namespace cdrstore::pack
