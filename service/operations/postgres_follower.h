#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace cdrstore {

class Service;

struct CopyStatus {
  std::string error;  // Why the last attempt failed; empty if it did not.
  uint64_t lag_changes = 0;
  int64_t lag_seconds = 0;  // The age of the oldest change that is not known to be copied.
};

// Keeps the PostgreSQL copy up to date while postgres.url is set, on a thread that nothing else
// ever waits for. Thread-safe.
class PostgresFollower {
 public:
  explicit PostgresFollower(Service& service);

  // Nothing while there is no copy to keep.
  std::optional<CopyStatus> Status() const;

 private:
  void Follow(const std::stop_token& stop);
  void Note(std::optional<uint64_t> copied, std::string error);

  Service& service_;
  const int64_t started_at_;
  mutable std::mutex mutex_;
  uint64_t copied_ = 0;  // A change number; 0 until PostgreSQL has been heard.
  std::string error_;
  std::jthread thread_;
};

}  // namespace cdrstore
