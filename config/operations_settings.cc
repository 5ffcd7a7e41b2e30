#include "config/operations_settings.h"

namespace cdrstore {

OperationsSettings ReadOperationsSettings(Section& root) {
  OperationsSettings settings;
  root.Child("admin").Read("listen", settings.admin_listen);
  return settings;
}

}  // namespace cdrstore
