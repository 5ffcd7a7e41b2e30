#pragma once

#include <span>

#include "record/row.h"
#include "storage/pack/model.h"

namespace cdrstore::pack {

// Runs the sample through a model's templates, to mark their steady steps and collect its words.
void SurveySteps(std::span<const Row> sample, Model& model);

}  // namespace cdrstore::pack
