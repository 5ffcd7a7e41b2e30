#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "config/section.h"

namespace cdrstore {

struct Config;
class Service;

// Counted since the server started, except where it says "now".
struct ServerStats {
  // The upper bounds of the latency buckets.
  static constexpr std::array kLatencySeconds = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                                 0.01,   0.025,   0.1,    0.5,   2.5,    10.0};

  uint64_t open_connections = 0;  // Now.
  uint64_t stalled_replies = 0;   // Now waiting for their client to read.
  uint64_t accepted_connections = 0;
  uint64_t refused_connections = 0;
  // Replies of any kind by outcome: "ok", "abandoned" and each error code. All are always there.
  std::map<std::string, uint64_t> requests;
  uint64_t rows = 0;
  // QURY and SUMM, from the request's arrival until its DONE is made. Not cumulative; the extra
  // bucket holds all that took longer than the last bound.
  std::array<uint64_t, kLatencySeconds.size() + 1> latency_counts{};
  double latency_sum_seconds = 0;
};

// Answers the TCP protocol on threads of its own. Thread-safe.
class QueryServer {
 public:
  // Listens when it returns. Throws kInvalid for a bad certificate, and kFailed if the address
  // cannot be bound. Raises the process's soft limit on descriptors to the hard one.
  explicit QueryServer(Service& service);
  // Stops accepting, lets replies under way finish for server.drain_timeout, and closes.
  ~QueryServer();

  // The first half of a reload: loads the certificates and checks `config` against what cannot
  // change while serving, or throws kInvalid. Nothing changes until the result is called, which
  // cannot fail. Clients, column codes and limits follow Service::Reconfigure by themselves.
  [[nodiscard]] std::function<void()> PrepareReload(const Config& config);

  // With the real port, where the configuration says 0.
  Address address() const;
  ServerStats stats() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cdrstore
