#include "server/event_loops.h"

#include <gtest/gtest.h>

#include <boost/asio/post.hpp>
#include <future>
#include <latch>

namespace cdrstore {
namespace {

TEST(EventLoopsTest, ALoopGoesOnWhileEveryPlaceBehindItsGatesIsBlocked) {
  constexpr int kPlaces = 1 + 2;
  constexpr int kAsking = 10;
  std::atomic<int> inside = 0;
  std::latch all_blocked(1);
  std::latch disk(1);
  std::latch all_done(2 * kAsking);
  std::promise<int> inside_at_ping;
  EventLoops loops(1, false);
  EventLoop& loop = loops.Next();
  // Long enough for the watchdog to fall asleep, which the first Work must end.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));

  for (int i = 0; i < 2 * kAsking; ++i) {
    Gate* gate = i % 2 == 0 ? &loop.new_requests() : &loop.long_replies();
    const auto read = [&, gate] {
      const EventLoop::Work work(loop, *gate);
      if (++inside == kPlaces) all_blocked.count_down();
      disk.wait();
      all_done.count_down();
    };
    gate->Enter([&, read] { boost::asio::post(loop.context(), read); });
  }
  all_blocked.wait();
  boost::asio::post(loop.context(), [&] { inside_at_ping.set_value(inside); });
  EXPECT_EQ(inside_at_ping.get_future().get(), kPlaces);
  disk.count_down();
  all_done.wait();
}

}  // namespace
}  // namespace cdrstore
