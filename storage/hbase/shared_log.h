#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>

#include "storage/hbase/catalog.h"

namespace cdrstore::hbase {

// The store's log, a row an entry, shared by all its servers. Thread-safe.
//
// Every query asks whether the log has grown. To spare HBase, the answer "no" is reused for
// kLease, and Append in turn waits that long: once it returns, every server will see the entry.
class SharedLog {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  static constexpr std::chrono::milliseconds kLease{20};

  explicit SharedLog(Catalog& catalog) : catalog_(catalog) {}

  // False if the number is taken. If it throws, the entry may yet appear.
  bool Append(uint64_t number, std::string_view entry);
  void Read(uint64_t after, const std::function<bool(std::string_view)>& visit);

  // A moment at which the log had no entry after `number`, if one is known. Does not block.
  std::optional<Instant> LastSeenEndingAt(uint64_t number) const;

 private:
  void NoteEntry(uint64_t number, Instant was_last_at = {});

  Catalog& catalog_;
  mutable std::mutex mutex_;
  uint64_t highest_ = 0;
  Instant complete_at_;  // Whatever was in the log by then is no higher.
};

}  // namespace cdrstore::hbase
