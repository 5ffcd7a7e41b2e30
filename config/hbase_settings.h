#pragma once

#include "config/section.h"

namespace cdrstore {

struct HbaseSettings {
  std::vector<Address> gateways{{"127.0.0.1", 9090}};
  std::string table_namespace = "cdrstore";

  bool operator==(const HbaseSettings&) const = default;
};

HbaseSettings ReadHbaseSettings(Section& hbase);

}  // namespace cdrstore
