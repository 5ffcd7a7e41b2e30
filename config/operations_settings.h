#pragma once

#include "config/section.h"

namespace cdrstore {

struct OperationsSettings {
  Address admin_listen{"127.0.0.1", 7421};
};

OperationsSettings ReadOperationsSettings(Section& root);

}  // namespace cdrstore
