#pragma once

#include <optional>

#include "config/section.h"
#include "config/serving_columns.h"
#include "config/serving_networks.h"

namespace cdrstore {

inline constexpr std::string_view kSecretHashPrefix = "sha256:";

struct ClientSettings {
  std::string name;
  std::vector<std::string> secret_hashes;  // More than one while a secret is being changed.
  std::vector<std::string> column_codes{"DC"};
  std::vector<Network> networks;  // Empty: wherever the server allows.
  std::optional<int> months;      // The current month and this many before it. Unset: all.
  uint32_t rate = 0;              // Requests a second. 0: no limit.
};

struct TlsSettings {
  std::filesystem::path certificate;  // Empty: no TLS.
  std::filesystem::path key;
};

struct AuditSettings {
  bool enabled = true;
  std::filesystem::path directory = "var/audit";
  int keep_months = 6;  // 0: for ever.
  uint64_t file_bytes = uint64_t{256} << 20;

  bool operator==(const AuditSettings&) const = default;
};

struct ServingSettings {
  Address listen{"127.0.0.1", 7420};
  std::vector<Network> allow_networks;
  size_t max_connections = 16384;
  size_t readers = 0;  // New requests in the store at once. 0: chosen by engine and cores.
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(10);
  std::chrono::milliseconds frame_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds send_timeout = std::chrono::seconds(30);
  std::chrono::milliseconds reply_timeout = std::chrono::minutes(30);
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(10);
  TlsSettings tls;
  std::vector<ClientSettings> clients;
  std::vector<ColumnCode> column_codes;
  AuditSettings audit;

  const ClientSettings* FindClient(std::string_view name) const;
  const ColumnCode* FindColumnCode(std::string_view code) const;
};

ServingSettings ReadServingSettings(Section& root, std::span<const Layout> layouts);

}  // namespace cdrstore
