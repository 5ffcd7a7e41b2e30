#pragma once

#include <deque>
#include <functional>
#include <mutex>

namespace cdrstore {

// Lets a fixed number in at once, and the rest in their order of arrival, without blocking a
// thread for them. Thread-safe.
class Gate {
 public:
  explicit Gate(size_t places) : free_(places) {}

  bool TryEnter() {
    const std::lock_guard lock(mutex_);
    if (free_ == 0) return false;
    --free_;
    return true;
  }

  // Calls `entered`, which must be quick, on this thread or on one that leaves.
  void Enter(std::function<void()> entered) {
    std::unique_lock lock(mutex_);
    if (free_ == 0) return waiting_.push_back(std::move(entered));
    --free_;
    lock.unlock();
    entered();
  }

  void Leave() {
    std::unique_lock lock(mutex_);
    if (waiting_.empty()) {
      ++free_;
      return;
    }
    const std::function<void()> entered = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    entered();
  }

 private:
  std::mutex mutex_;
  size_t free_;
  std::deque<std::function<void()>> waiting_;
};

}  // namespace cdrstore
