#include "service/access.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>

#include "base/error.h"
#include "protocol/cursor.h"
#include "service/audit.h"
#include "service/service.h"

namespace cdrstore {
namespace {

bool HasSecretHash(const ClientSettings* client, const std::string& hash) {
  return client != nullptr && std::ranges::any_of(client->secret_hashes, [&](const auto& known) {
           return known.size() == hash.size() &&
                  CRYPTO_memcmp(known.data(), hash.data(), hash.size()) == 0;
         });
}

}  // namespace

// With 256 random bits nothing is gained by a slow or salted hash.
std::string MakeSecret() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw Error(ErrorKind::kFailed, "the system gives no random bytes");
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string HashSecret(std::string_view secret) {
  return fmt::format("{}{:02x}", kSecretHashPrefix, fmt::join(Sha256(secret), ""));
}

void Authenticate(Service& service, Caller& caller, std::string_view name,
                  std::string_view secret) {
  const auto config = service.config();
  caller.client.clear();
  caller.secret_hash.clear();
  Caller claimed = caller;
  claimed.client = name;
  claimed.secret_hash = HashSecret(secret);
  const ClientSettings* client = config->serving.FindClient(name);
  try {
    if (!HasSecretHash(client, claimed.secret_hash)) {
      throw Error(ErrorKind::kUnauthenticated, "{}",
                  config->serving.clients.empty() ? "this server has no clients; ask without AUTH"
                                                  : "unknown client or wrong secret");
    }
    Identify(config->serving, claimed);
  } catch (const Error& error) {
    // What is not a client's name may be a secret typed in the wrong place.
    if (client == nullptr) claimed.client.clear();
    Audited(service, std::move(claimed), "auth", {.column = ""}).Fail(error);
    throw;
  }
  caller = std::move(claimed);
}

bool IsAddressAllowed(const ServingSettings& settings, const std::string& address) {
  if (!settings.allow_networks.empty()) return IsInNetworks(address, settings.allow_networks);
  return !settings.clients.empty() || IsLoopback(address);
}

const ClientSettings* Identify(const ServingSettings& settings, const Caller& caller) {
  if (caller.is_owner()) return nullptr;
  if (!IsAddressAllowed(settings, caller.address)) {
    throw Error(ErrorKind::kForbidden, "the address {} is not in an allowed network",
                caller.address);
  }
  if (settings.clients.empty()) return nullptr;
  if (caller.client.empty()) {
    throw Error(ErrorKind::kUnauthenticated, "authenticate first, with a client name and secret");
  }
  const ClientSettings* client = settings.FindClient(caller.client);
  if (!HasSecretHash(client, caller.secret_hash)) {
    throw Error(ErrorKind::kUnauthenticated, "this client or its secret has been revoked");
  }
  if (!client->networks.empty() && !IsInNetworks(caller.address, client->networks)) {
    throw Error(ErrorKind::kForbidden, "client {} may not come from the address {}", client->name,
                caller.address);
  }
  return client;
}

void RateLimiter::Take(const ClientSettings& client, Clock::time_point now) {
  if (client.rate == 0) return;
  constexpr Clock::duration kBurst = std::chrono::seconds(1);
  std::unique_lock lock(mutex_);
  Clock::time_point& paid_off = paid_off_[client.name];
  const Clock::time_point next = std::max(paid_off, now) + kBurst / client.rate;
  if (next <= now + kBurst) {
    paid_off = next;
    return;
  }
  lock.unlock();
  throw Error(ErrorKind::kOverLimit,
              "client {} is over its rate of {} requests a second; the connection stays open",
              client.name, client.rate);
}

}  // namespace cdrstore
