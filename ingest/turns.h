#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>
#include <stop_token>

#include "base/error.h"

namespace cdrstore {

// Gives callers their rounds in the order of asking, so that a long load starves no other.
class Turns {
 public:
  class Turn {
   public:
    Turn(Turns& turns, const std::stop_token& stop) : turns_(turns) {
      std::unique_lock lock(turns.mutex_);
      ticket_ = *turns.waiting_.insert(turns.next_ticket_++).first;
      if (turns.changed_.wait(lock, stop, [&] { return *turns.waiting_.begin() == ticket_; }))
        return;
      turns.waiting_.erase(ticket_);
      throw Error(ErrorKind::kCancelled, "stopped before the end");
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(turns_.mutex_);
      turns_.waiting_.erase(ticket_);
      turns_.changed_.notify_all();
    }

   private:
    Turns& turns_;
    uint64_t ticket_;
  };

  template <typename Action>
  bool IfNobodyWaits(Action action) {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) action();
    return waiting_.empty();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<uint64_t> waiting_;
  uint64_t next_ticket_ = 0;
};

}  // namespace cdrstore
