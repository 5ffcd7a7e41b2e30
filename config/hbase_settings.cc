#include "config/hbase_settings.h"

namespace cdrstore {

HbaseSettings ReadHbaseSettings(Section& hbase) {
  HbaseSettings settings;
  hbase.Read("gateways", settings.gateways);
  hbase.Read("namespace", settings.table_namespace);
  return settings;
}

}  // namespace cdrstore
