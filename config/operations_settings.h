#pragma once

#include "base/log.h"
#include "config/section.h"

namespace cdrstore {

struct AdminSettings {
  Address listen{"127.0.0.1", 7421};
  bool listen_is_default = true;
  // Names under which browsers reach the console, besides localhost and numeric addresses.
  std::vector<std::string> hosts;

  bool operator==(const AdminSettings&) const = default;
};

struct PostgresSettings {
  std::string url;  // Empty: no copy. May hold a password, so it is never logged.
  std::string schema = "cdrstore";
  int months = 2;

  bool operator==(const PostgresSettings&) const = default;
};

struct OperationsSettings {
  AdminSettings admin;
  PostgresSettings postgres;
  std::filesystem::path journal;  // Empty: the archive's path with ".journal" appended.
  LogLevel log_level = LogLevel::kInfo;
};

OperationsSettings ReadOperationsSettings(Section& root);

}  // namespace cdrstore
