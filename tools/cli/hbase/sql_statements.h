#pragma once

#include <string>

#include "config/hbase_settings.h"
#include "record/layout.h"
#include "record/wall_time.h"

namespace cdrstore {

// A month's table, and how its records divide into named fields.
struct SqlMapping {
  HbaseSettings hbase;
  Month month;
  const Layout* layout = nullptr;  // May be null.
  Splitting splitting;
};

// Both give the columns cdr_subscriber, cdr_time, cdr_type and cdr_text, then the named fields.
std::string PhoenixStatements(const SqlMapping& mapping);
std::string HiveStatements(const SqlMapping& mapping);

}  // namespace cdrstore
