#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

namespace cdrstore {

// Takes over SIGTERM, SIGINT and SIGHUP. Make it before any other thread, which then inherits the
// blocked signals.
class ServerSignals {
 public:
  ServerSignals();

  // Requested by SIGTERM and SIGINT.
  std::stop_token stop() const { return stop_.get_token(); }
  // Waits for a SIGHUP since the last call. False once a stop is requested.
  bool WaitForHangUp();

 private:
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool hung_up_ = false;
  std::jthread listener_;
};

}  // namespace cdrstore
