#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "config/serving_settings.h"
#include "service/caller.h"

namespace cdrstore {

class Service;

// 64 random printable characters, and what the configuration keeps of them.
std::string MakeSecret();
std::string HashSecret(std::string_view secret);

// Makes `caller` the client `name`. Otherwise it leaves the caller anonymous, audits the attempt,
// and throws kUnauthenticated, or kForbidden if the client may not come from this address.
void Authenticate(Service& service, Caller& caller, std::string_view name, std::string_view secret);

// Whether the server talks to this address at all.
bool IsAddressAllowed(const ServingSettings& settings, const std::string& address);

// The rules that bind `caller` under the present settings: null for the owner, and for anyone at an
// allowed address while no clients are configured. Throws kUnauthenticated or kForbidden.
const ClientSettings* Identify(const ServingSettings& settings, const Caller& caller);

// Holds each client to its rate, over all its connections. Thread-safe.
class RateLimiter {
 public:
  using Clock = std::chrono::steady_clock;

  // Counts one request, or throws kOverLimit. A second's worth may come at once.
  void Take(const ClientSettings& client, Clock::time_point now = Clock::now());

 private:
  std::mutex mutex_;
  // When each client will have paid off the requests that it has made.
  std::map<std::string, Clock::time_point> paid_off_;
};

}  // namespace cdrstore
