#pragma once

#include <span>

#include "record/row.h"
#include "storage/pack/model.h"

namespace cdrstore::pack {

// Gives each slot of a model that has its shapes and words an echo, a history, a guess and bins.
void TrainSlots(std::span<const Row> sample, Model& model);

// Whether training should take this row as the first of a segment.
bool StartsSegment(std::span<const Row> sample, size_t index);

}  // namespace cdrstore::pack
