#include "server/event_loops.h"

#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/post.hpp>

#include "base/threads.h"

namespace cdrstore {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;

constexpr size_t kMaxLoops = 16;
constexpr auto kWatchInterval = 2ms;
constexpr int kQuietRoundsBeforeSleep = 50;
constexpr auto kQuickestDiskRead = 100us;
// One read from the disk announces more, which should overlap.
constexpr auto kSparesStay = 100ms;

size_t LongReplyPlaces(size_t readers) { return std::max<size_t>(2, readers / 2); }

// Since this thread last asked.
bool HasReadDisk() {
  thread_local int64_t blocks = 0;
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return std::exchange(blocks, usage.ru_inblock) != usage.ru_inblock;
}

}  // namespace

EventLoop::Work::Work(EventLoop& loop, Gate& gate) : loop_(loop), gate_(gate) {
  ++loop_.works_begun_;
  ++loop_.working_;
  loop_.all_.Alert();
}

EventLoop::Work::~Work() {
  --loop_.working_;
  gate_.Leave();
  const Clock::time_point now = Clock::now();
  if (loop_.remote_store_ || (now - began_ > kQuickestDiskRead && HasReadDisk())) {
    loop_.spares_stay_until_ = now + kSparesStay;
    loop_.CallSpares(loop_.spares_);
  }
}

EventLoop::EventLoop(EventLoops& all, size_t readers, bool remote_store)
    : all_(all),
      remote_store_(remote_store),
      spares_(readers + LongReplyPlaces(readers)),
      new_requests_(readers),
      long_replies_(LongReplyPlaces(readers)) {
  while (threads_.size() < spares_) {
    threads_.emplace_back([this](const std::stop_token& stop) { RunSpare(stop); });
  }
  threads_.emplace_back([this] { context_.run(); });
}

EventLoop::~EventLoop() { context_.stop(); }

// Calls a spare if every thread has been in one Work since the last time. False if the loop is
// idle.
bool EventLoop::Inspect() {
  const uint64_t begun = works_begun_;
  const bool advanced = std::exchange(works_inspected_, begun) != begun;
  if (!advanced && working_ >= running_) CallSpares(1);
  return advanced || working_ > 0;
}

void EventLoop::CallSpares(size_t count) {
  const std::lock_guard lock(mutex_);
  for (; count > 0 && running_ <= spares_; --count) {
    ++running_;
    ++calls_;
    called_.notify_one();
  }
}

void EventLoop::RunSpare(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (called_.wait(lock, stop, [this] { return calls_ > 0; })) {
    --calls_;
    lock.unlock();
    do {
      context_.run_one_for(kSparesStay);
    } while (!context_.stopped() &&
             (working_ + 1 >= running_ || Clock::now() < spares_stay_until_.load()));
    // Asio wakes nobody for what a thread leaves queued, as it expects that thread to come back.
    boost::asio::post(context_, [] {});
    lock.lock();
    --running_;
  }
}

EventLoops::EventLoops(size_t readers, bool remote_store) {
  const size_t count = std::min({CoreCount(), kMaxLoops, readers > 0 ? readers : kMaxLoops});
  const size_t each = readers > 0 ? readers / count : remote_store ? 16 : 4;
  while (loops_.size() < count) loops_.emplace_back(*this, each, remote_store);
  watchdog_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
}

EventLoops::~EventLoops() {
  watchdog_.request_stop();
  Alert();
}

void EventLoops::Release() {
  for (EventLoop& loop : loops_) loop.guard_.reset();
}

bool EventLoops::HaveEnded() {
  return std::ranges::all_of(loops_, [](EventLoop& loop) { return loop.context_.stopped(); });
}

void EventLoops::Alert() {
  if (!alert_ && !alert_.exchange(true)) alert_.notify_one();
}

// Sleeps while the server is idle.
void EventLoops::Watch(const std::stop_token& stop) {
  for (int quiet_rounds = 0; !stop.stop_requested();) {
    std::this_thread::sleep_for(kWatchInterval);
    // Lowered before the last look, so that Work which this misses raises it again.
    const bool sleepy = ++quiet_rounds > kQuietRoundsBeforeSleep;
    if (sleepy) alert_ = false;
    for (EventLoop& loop : loops_) {
      if (loop.Inspect()) quiet_rounds = 0;
    }
    if (sleepy && quiet_rounds > 0 && !stop.stop_requested()) alert_.wait(false);
  }
}

}  // namespace cdrstore
