#pragma once

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "server/gate.h"

namespace cdrstore {

class EventLoops;

// Runs some of the connections. Thread-safe.
//
// Waking another thread costs as much as a cached query, so a loop normally has one thread, which
// reads the store itself. Spare threads join while reads block. There are more threads than places
// behind the two gates, so one is always left for the sockets; and long replies have a gate of
// their own, so they cannot crowd out new requests.
class EventLoop {
 public:
  using Clock = std::chrono::steady_clock;

  // Work that may block, by a caller who has entered `gate`. It leaves the gate at its end.
  class Work {
   public:
    Work(EventLoop& loop, Gate& gate);
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work();

   private:
    EventLoop& loop_;
    Gate& gate_;
    const Clock::time_point began_ = Clock::now();
  };

  EventLoop(EventLoops& all, size_t readers, bool remote_store);
  ~EventLoop();

  boost::asio::io_context& context() { return context_; }
  Gate& new_requests() { return new_requests_; }
  Gate& long_replies() { return long_replies_; }

 private:
  friend class EventLoops;

  bool Inspect();
  void CallSpares(size_t count);
  void RunSpare(const std::stop_token& stop);

  EventLoops& all_;
  const bool remote_store_;
  const size_t spares_;
  Gate new_requests_;
  Gate long_replies_;
  boost::asio::io_context context_;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> guard_{
      context_.get_executor()};

  std::atomic<uint64_t> works_begun_ = 0;
  uint64_t works_inspected_ = 0;
  std::atomic<size_t> working_ = 0;  // Threads inside a Work,
  std::atomic<size_t> running_ = 1;  // of those that run the loop or have been called to.
  std::atomic<Clock::time_point> spares_stay_until_;

  std::mutex mutex_;
  std::condition_variable_any called_;
  size_t calls_ = 0;
  std::vector<std::jthread> threads_;
};

// A loop for each core, and a watchdog that notices within a few milliseconds when one is blocked.
class EventLoops {
 public:
  // `readers` is for all loops together; 0 chooses. A remote store blocks on every read.
  EventLoops(size_t readers, bool remote_store);
  ~EventLoops();

  // Each in turn. For one thread at a time.
  EventLoop& Next() { return loops_[turn_++ % loops_.size()]; }
  // Lets each loop end once it has nothing left to do, and tells whether all have.
  void Release();
  bool HaveEnded();

 private:
  friend class EventLoop;

  void Alert();
  void Watch(const std::stop_token& stop);

  std::atomic<bool> alert_ = false;
  std::deque<EventLoop> loops_;
  size_t turn_ = 0;
  std::jthread watchdog_;
};

}  // namespace cdrstore
