#pragma once

#include <span>
#include <vector>

#include "record/row.h"
#include "storage/pack/model.h"

namespace cdrstore::pack {

// The template for some records, which have one type and equally many of `delimiter`.
Shape PlanShape(std::span<const Row* const> rows, char delimiter);

}  // namespace cdrstore::pack
