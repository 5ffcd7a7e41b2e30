#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cdrstore {

// A range of IP addresses. IPv4 is kept in its IPv6-mapped form, so either spelling matches.
struct Network {
  std::array<uint8_t, 16> address{};
  int prefix_bits = 128;

  // 10.0.0.0/8, fd00::/8, or a single address.
  static std::optional<Network> Parse(const std::string& text);
  bool Contains(const Network& other) const;
};

// False for text that is not an IP address.
bool IsInNetworks(const std::string& address, std::span<const Network> networks);
// Also true for "localhost".
bool IsLoopback(const std::string& address);

}  // namespace cdrstore
