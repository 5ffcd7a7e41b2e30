#pragma once

#include <vector>

#include "config/section.h"
#include "record/layout.h"

namespace cdrstore {

// The list under `layouts`.
std::vector<Layout> ReadLayouts(Section& root);

}  // namespace cdrstore
