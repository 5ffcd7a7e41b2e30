#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/progress.h"
#include "protocol/client.h"
#include "tools/cli/bench/latency_histogram.h"

namespace cdrstore {

// The same request, again and again, each time for a random subscriber.
struct QueryLoad {
  ClientOptions server;
  Request request;
  // If there are no `numbers`, they are the first `subscribers` of generated files.
  std::vector<std::string> numbers;
  uint64_t subscribers = 1;
  uint64_t seed = 1;
  size_t connections = 1;
  size_t threads = 1;
  size_t pipeline = 1;  // Unanswered requests a connection.
  // Requests a second, at random (Poisson) times. Latency then counts from the time that a request
  // was due, so a server that stalls cannot hide it by holding up the sender. 0: flat out.
  uint64_t rate = 0;
  std::chrono::seconds duration{1};
  uint64_t requests = UINT64_MAX;  // Stops earlier after this many.
};

struct QueryLoadResult {
  struct Failure {
    uint64_t count = 0;
    std::string message;
  };

  double seconds = 0;
  LatencyHistogram latency;  // Of complete replies.
  uint64_t lines = 0;
  uint64_t bytes = 0;
  std::map<std::string, Failure> failures;  // By error code.
};

// Throws kFailed if a connection cannot be made, or breaks.
QueryLoadResult RunQueryLoad(const QueryLoad& load, const Progress& progress);

}  // namespace cdrstore
