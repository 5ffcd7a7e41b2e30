#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "config/hbase_settings.h"

namespace cdrstore {

// Visits the newest c1:d1 cell of each row of any table, in key order, and changes nothing. The
// table is named TABLE or NAMESPACE:TABLE. Throws kInvalid if there is no such table or family.
void ReadForeignTable(
    const HbaseSettings& settings, const std::string& table,
    const std::function<void(std::string_view key, std::string_view cell)>& visit);

}  // namespace cdrstore
