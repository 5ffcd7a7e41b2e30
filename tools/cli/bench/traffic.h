#pragma once

#include <cstdint>
#include <vector>

#include "record/wall_time.h"

namespace cdrstore {

// Subscribers are numbered upwards from here.
inline constexpr uint64_t kFirstSubscriber = 13'900'000'000;
inline constexpr uint64_t kMostSubscribers = 100'000'000;

// SplitMix64. Unlike the distributions of <random>, it gives the same numbers with every compiler.
class Dice {
 public:
  Dice(uint64_t seed, uint64_t stream) : state_(Mix(Mix(seed) + stream)) {}

  uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }
  uint64_t Below(uint64_t bound) { return Next() % bound; }
  bool Percent(uint64_t chance) { return Below(100) < chance; }
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double LogNormal(double median, double sigma);
  // 0 half of the time, 1 a quarter of the time, and so on up to `last`.
  uint64_t Favourite(int last);

 private:
  static uint64_t Mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  uint64_t state_;
};

// What stays the same in all of one subscriber's records.
struct Customer {
  uint64_t number = 0;
  uint64_t imsi = 0;
  uint64_t imei = 0;
  uint64_t account = 0;
  uint32_t area = 0;
  uint32_t plan = 0;
};

enum class Usage { kVoice, kMessage, kData, kValueAdded };

// One rated use of the network, before a layout turns it into text.
struct UsageEvent {
  Customer customer;
  Usage usage = Usage::kVoice;
  WallTime time = 0;
  WallTime arrival = 0;  // When billing collected it.
  uint64_t serial = 0;
  bool outgoing = false;
  bool roaming = false;
  uint32_t visited_area = 0;
  uint32_t cell = 0;
  uint64_t peer = 0;  // The other party, or the provider of a value-added service.
  uint32_t seconds = 0;
  uint32_t kilobytes_up = 0;
  uint32_t kilobytes_down = 0;
  uint32_t list_fee = 0;  // In thousandths of the currency.
  uint32_t discount = 0;
};

struct TrafficShape {
  uint64_t records = 0;
  uint64_t subscribers = 0;
  Month month;
  int months = 1;
  uint64_t seed = 0;
};

// A carrier's made-up traffic. Each event depends only on the shape and its position in arrival
// order, so any part can be made alone and on any thread.
class Traffic {
 public:
  explicit Traffic(const TrafficShape& shape);

  UsageEvent At(uint64_t position) const;

 private:
  uint64_t PickSubscriber(Dice& dice) const;
  WallTime Arrival(uint64_t position) const;

  TrafficShape shape_;
  WallTime start_;
  int64_t days_;
  std::vector<double> activity_;  // Running total over the subscribers.
};

}  // namespace cdrstore
