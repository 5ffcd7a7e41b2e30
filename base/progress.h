#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "base/error.h"

namespace cdrstore {

// How a long operation tells of its progress and learns that it should stop. Thread-safe.
struct Progress {
  std::stop_token stop;
  // `done` of `total`, in any unit. May be empty.
  std::function<void(uint64_t done, uint64_t total)> on_progress;

  void ThrowIfStopped() const {
    if (stop.stop_requested()) throw Error(ErrorKind::kCancelled, "stopped before the end");
  }

  // Throws kCancelled once a stop is requested.
  void Report(uint64_t done, uint64_t total) const {
    ThrowIfStopped();
    if (on_progress) on_progress(done, total);
  }
};

}  // namespace cdrstore
