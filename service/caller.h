#pragma once

#include <string>
#include <utility>

namespace cdrstore {

// Who reads records.
struct Caller {
  std::string via;      // The way in: "protocol", "console" or "command".
  std::string address;  // An IP address, without a port.
  std::string client;   // Set by Authenticate.
  std::string secret_hash;
  // The system user who ran a command. Only the store's owner can, so no access rule applies.
  std::string user;

  static Caller Remote(std::string via, std::string address) {
    return {.via = std::move(via), .address = std::move(address)};
  }
  static Caller Owner(std::string user) { return {.via = "command", .user = std::move(user)}; }

  bool is_owner() const { return via == "command"; }
};

}  // namespace cdrstore
