#include "config/operations_settings.h"

namespace cdrstore {
namespace {

AdminSettings ReadAdminSettings(Section admin) {
  AdminSettings settings;
  settings.listen_is_default = !admin.Has("listen");
  admin.Read("listen", settings.listen);
  admin.Read("hosts", settings.hosts);
  return settings;
}

PostgresSettings ReadPostgresSettings(Section postgres) {
  PostgresSettings settings;
  postgres.Read("url", settings.url);
  postgres.Read("schema", settings.schema);
  if (settings.schema.empty() || settings.schema.size() > 63 ||
      settings.schema.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") !=
          std::string::npos) {
    postgres.Problem("schema", "expected up to 63 lower-case letters, digits and underscores");
  }
  postgres.Read("months", settings.months, 1, 1200);
  return settings;
}

}  // namespace

OperationsSettings ReadOperationsSettings(Section& root) {
  OperationsSettings settings;
  settings.admin = ReadAdminSettings(root.Child("admin"));
  settings.postgres = ReadPostgresSettings(root.Child("postgres"));
  root.Child("backup").Read("journal", settings.journal);
  root.Child("log").ReadChoice("level", settings.log_level,
                               {{"debug", LogLevel::kDebug},
                                {"info", LogLevel::kInfo},
                                {"warning", LogLevel::kWarning},
                                {"error", LogLevel::kError}});
  return settings;
}

}  // namespace cdrstore
