#include "config/serving_settings.h"

namespace cdrstore {

ServingSettings ReadServingSettings(Section& root) {
  ServingSettings settings;
  root.Child("server").Read("listen", settings.listen);
  return settings;
}

}  // namespace cdrstore
