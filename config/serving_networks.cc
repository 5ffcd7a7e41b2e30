#include "config/serving_networks.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/text.h"

namespace cdrstore {

std::optional<Network> Network::Parse(const std::string& text) {
  const size_t slash = text.find('/');
  const std::string host = text.substr(0, slash);
  Network network;
  int width = 128;
  if (inet_pton(AF_INET, host.c_str(), &network.address[12]) == 1) {
    network.address[10] = network.address[11] = 0xff;
    width = 32;
  } else if (inet_pton(AF_INET6, host.c_str(), network.address.data()) != 1) {
    return std::nullopt;
  }
  if (slash == std::string::npos) return network;
  const auto bits = ParseInteger<uint8_t>(std::string_view(text).substr(slash + 1));
  if (!bits || *bits > width) return std::nullopt;
  network.prefix_bits -= width - *bits;
  return network;
}

bool Network::Contains(const Network& other) const {
  const int bytes = prefix_bits / 8;
  const int bits = prefix_bits % 8;
  return std::equal(address.begin(), address.begin() + bytes, other.address.begin()) &&
         (bits == 0 || (address[bytes] ^ other.address[bytes]) >> (8 - bits) == 0);
}

bool IsInNetworks(const std::string& address, std::span<const Network> networks) {
  const auto host = Network::Parse(address);
  return host && std::ranges::any_of(
                     networks, [&](const Network& network) { return network.Contains(*host); });
}

bool IsLoopback(const std::string& address) {
  static const std::array kLoopback = {*Network::Parse("127.0.0.0/8"), *Network::Parse("::1")};
  return address == "localhost" || IsInNetworks(address, kLoopback);
}

}  // namespace cdrstore
