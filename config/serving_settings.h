#pragma once

#include "config/section.h"

namespace cdrstore {

struct ServingSettings {
  Address listen{"127.0.0.1", 7420};
};

ServingSettings ReadServingSettings(Section& root);

}  // namespace cdrstore
