#include "config/serving_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace cdrstore {
namespace {

std::vector<Network> ReadNetworks(Section& section, std::string_view key) {
  std::vector<std::string> texts;
  section.Read(key, texts);
  std::vector<Network> networks;
  for (const std::string& text : texts) {
    if (const auto network = Network::Parse(text)) {
      networks.push_back(*network);
    } else {
      section.Problem(key, fmt::format("'{}' is not a network such as 10.0.0.0/8", text));
    }
  }
  return networks;
}

void ReadTimeout(Section& server, std::string_view key, std::chrono::milliseconds& timeout) {
  server.Read(key, timeout);
  if (timeout.count() == 0) server.Problem(key, "must be more than 0");
}

void ReadServer(Section& server, ServingSettings& settings) {
  server.Read("listen", settings.listen);
  settings.allow_networks = ReadNetworks(server, "allow_networks");
  server.Read("max_connections", settings.max_connections, 1, 1'000'000);
  server.Read("readers", settings.readers, 0, 1024);
  ReadTimeout(server, "idle_timeout", settings.idle_timeout);
  ReadTimeout(server, "frame_timeout", settings.frame_timeout);
  ReadTimeout(server, "send_timeout", settings.send_timeout);
  ReadTimeout(server, "reply_timeout", settings.reply_timeout);
  server.Read("drain_timeout", settings.drain_timeout);
  Section tls = server.Child("tls");
  tls.Read("certificate", settings.tls.certificate);
  tls.Read("key", settings.tls.key);
  if (settings.tls.certificate.empty() != settings.tls.key.empty()) {
    server.Problem("tls", "needs both `certificate` and `key`");
  }
}

bool IsSecretHash(std::string_view text) {
  constexpr size_t kHexDigits = 64;
  return text.starts_with(kSecretHashPrefix) &&
         text.size() == kSecretHashPrefix.size() + kHexDigits &&
         text.find_first_not_of("0123456789abcdef", kSecretHashPrefix.size()) == text.npos;
}

ClientSettings ReadClient(Section& section, const ServingSettings& settings) {
  constexpr size_t kMaxNameBytes = 32;
  ClientSettings client;
  section.Read("name", client.name);
  if (client.name.empty() || client.name.size() > kMaxNameBytes ||
      Trim(client.name) != client.name) {
    section.Problem("name", "expected a name of 1 to 32 bytes");
  } else if (settings.FindClient(client.name) != nullptr) {
    section.Problem("name", "another client has this name");
  }
  section.Read("secret_hash", client.secret_hashes);
  if (client.secret_hashes.empty() || !std::ranges::all_of(client.secret_hashes, IsSecretHash)) {
    section.Problem("secret_hash", "expected a hash as `cdrstore secret` prints it");
  }
  section.Read("column_codes", client.column_codes);
  for (const std::string& code : client.column_codes) {
    if (code != "DC" && settings.FindColumnCode(code) == nullptr) {
      section.Problem("column_codes", fmt::format("'{}' is not DC or in `column_codes`", code));
    }
  }
  client.networks = ReadNetworks(section, "networks");
  if (section.Has("networks") && client.networks.empty()) {
    section.Problem("networks", "names no network; leave the key out to allow any");
  }
  int months = -1;
  section.Read("months", months, 0, 1200);
  if (months >= 0) client.months = months;
  section.Read("rate", client.rate, 0, 10'000'000);
  return client;
}

AuditSettings ReadAudit(Section audit) {
  AuditSettings settings;
  audit.Read("enabled", settings.enabled);
  audit.Read("directory", settings.directory);
  audit.Read("keep_months", settings.keep_months, 0, 1200);
  audit.ReadBytes("file_size", settings.file_bytes, 4096);
  return settings;
}

}  // namespace

const ClientSettings* ServingSettings::FindClient(std::string_view name) const {
  const auto found = std::ranges::find(clients, name, &ClientSettings::name);
  return found == clients.end() ? nullptr : &*found;
}

const ColumnCode* ServingSettings::FindColumnCode(std::string_view code) const {
  const auto found = std::ranges::find(column_codes, code, &ColumnCode::code);
  return found == column_codes.end() ? nullptr : &*found;
}

ServingSettings ReadServingSettings(Section& root, std::span<const Layout> layouts) {
  ServingSettings settings;
  Section server = root.Child("server");
  ReadServer(server, settings);
  settings.column_codes = ReadColumnCodes(root.Child("column_codes"), layouts);
  for (Section& client : root.Children("clients")) {
    settings.clients.push_back(ReadClient(client, settings));
  }
  settings.audit = ReadAudit(root.Child("audit"));
  if (settings.clients.empty() && settings.allow_networks.empty() &&
      !IsLoopback(settings.listen.host)) {
    server.Problem("listen",
                   "this address would show every record to anyone who can reach it; configure "
                   "`clients` or `server.allow_networks`, or listen on loopback (127.0.0.1)");
  }
  return settings;
}

}  // namespace cdrstore
