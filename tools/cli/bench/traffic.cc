#include "tools/cli/bench/traffic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace cdrstore {
namespace {

constexpr uint64_t kLatePercent = 2;
constexpr uint64_t kLongestLateness = 3 * kSecondsPerDay;
constexpr uint64_t kLongestUsualDelay = 300;
constexpr double kActivitySigma = 0.8;
constexpr uint32_t kFirstArea = 550;
constexpr uint32_t kAreas = 16;
constexpr uint32_t kCells = 60'000;
constexpr uint32_t kPlans = 24;

// The share of a day's traffic in each hour.
constexpr std::array kHourWeights = {20, 10, 6,  5,  5,  8,  18, 36, 54, 62, 66, 66,
                                     60, 55, 56, 58, 61, 66, 66, 63, 62, 58, 48, 33};
constexpr int kDayWeight = std::accumulate(kHourWeights.begin(), kHourWeights.end(), 0);

// Independent sources of chance for what belongs to one subscriber.
enum class Trait : uint64_t { kActivity = 1, kIdentity, kPeer, kCell, kProvider };

Dice DiceFor(uint64_t seed, uint64_t subscriber, Trait trait, uint64_t choice = 0) {
  return {seed, static_cast<uint64_t>(trait) << 56 | choice << 48 | subscriber};
}

Customer MakeCustomer(uint64_t seed, uint64_t subscriber) {
  Dice dice = DiceFor(seed, subscriber, Trait::kIdentity);
  Customer customer{.number = kFirstSubscriber + subscriber};
  customer.area = kFirstArea + dice.Below(kAreas);
  customer.plan = dice.Below(kPlans);
  customer.imsi = 460'000'000'000'000 + dice.Below(80'000'000'000);
  const uint64_t handset_model = 86'000'000 + dice.Below(400) * 2'417;
  customer.imei = handset_model * 10'000'000 + dice.Below(10'000'000);
  customer.account = customer.area * uint64_t{10'000'000'000} + dice.Below(10'000'000'000);
  return customer;
}

uint64_t AnyMobileNumber(Dice dice) {
  constexpr std::array<uint64_t, 8> kPrefixes = {130, 135, 138, 139, 150, 158, 186, 189};
  const uint64_t prefix = kPrefixes[dice.Below(kPrefixes.size())];
  return prefix * 100'000'000 + dice.Below(100'000'000);
}

// Mostly one of a circle of twelve, some of them far more often than others.
uint64_t PickPeer(uint64_t seed, uint64_t subscriber, Dice& dice) {
  if (dice.Percent(15)) return AnyMobileNumber(Dice(seed, dice.Next()));
  const uint64_t pair = dice.Favourite(5);
  return AnyMobileNumber(DiceFor(seed, subscriber, Trait::kPeer, 2 * pair + dice.Below(2)));
}

void Locate(uint64_t seed, uint64_t subscriber, Dice& dice, UsageEvent& event) {
  event.roaming = dice.Percent(3);
  event.visited_area = event.roaming ? 310 + dice.Below(600) : event.customer.area;
  event.cell = event.roaming || dice.Percent(5)
                   ? dice.Below(kCells)
                   : DiceFor(seed, subscriber, Trait::kCell, dice.Favourite(4)).Below(kCells);
}

uint32_t Amount(Dice& dice, double median, double sigma, double most) {
  return static_cast<uint32_t>(std::min(std::ceil(dice.LogNormal(median, sigma)), most));
}

void Use(uint64_t seed, uint64_t subscriber, Dice& dice, UsageEvent& event) {
  const uint64_t share = dice.Below(100);
  const uint32_t tariff = 1 + event.customer.plan % 4;
  event.outgoing = dice.Percent(55);
  if (share < 35) {
    event.usage = Usage::kVoice;
    event.peer = PickPeer(seed, subscriber, dice);
    event.seconds = Amount(dice, 55, 1.1, 7200);
    const uint32_t per_minute = (event.outgoing ? 50 + 40 * tariff : 0) + (event.roaming ? 300 : 0);
    event.list_fee = (event.seconds + 59) / 60 * per_minute;
  } else if (share < 55) {
    event.usage = Usage::kMessage;
    event.peer = PickPeer(seed, subscriber, dice);
    event.list_fee = event.outgoing ? 100 : 0;
  } else if (share < 93) {
    event.usage = Usage::kData;
    event.outgoing = true;
    event.seconds = dice.Percent(40) ? 3600 : Amount(dice, 240, 1.2, 3600);
    event.kilobytes_down = Amount(dice, 300, 1.8, 2'000'000);
    event.kilobytes_up = 1 + event.kilobytes_down / (6 + dice.Below(8));
    event.list_fee = (event.kilobytes_up + event.kilobytes_down + 1023) / 1024 * 30 * tariff;
  } else {
    event.usage = Usage::kValueAdded;
    event.outgoing = true;
    event.peer = DiceFor(seed, subscriber, Trait::kProvider, dice.Favourite(2)).Below(300);
    event.list_fee = 500 * (1 + event.peer % 6);
  }
  const bool in_bundle = !event.roaming && event.usage != Usage::kValueAdded &&
                         event.time / kSecondsPerDay % 30 < 6 + event.customer.plan;
  event.discount = in_bundle ? event.list_fee : 0;
}

}  // namespace

double Dice::LogNormal(double median, double sigma) {
  // The sum of four uniform numbers is close enough to normal, and far cheaper.
  const uint64_t bits = Next();
  const uint64_t sum =
      (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return median * std::exp(sigma * (static_cast<double>(sum) / 0x10000 - 2) * std::sqrt(3.0));
}

uint64_t Dice::Favourite(int last) { return std::min(std::countr_one(Next()), last); }

Traffic::Traffic(const TrafficShape& shape)
    : shape_(shape),
      start_(shape.month.First()),
      days_((shape.month.Plus(shape.months).First() - start_) / kSecondsPerDay),
      activity_(shape.subscribers) {
  double total = 0;
  for (uint64_t subscriber = 0; subscriber < shape.subscribers; ++subscriber) {
    total += DiceFor(shape.seed, subscriber, Trait::kActivity).LogNormal(1, kActivitySigma);
    activity_[subscriber] = total;
  }
}

uint64_t Traffic::PickSubscriber(Dice& dice) const {
  const double point = dice.Fraction() * activity_.back();
  return std::lower_bound(activity_.begin(), activity_.end() - 1, point) - activity_.begin();
}

WallTime Traffic::Arrival(uint64_t position) const {
  const auto day = static_cast<int64_t>(position * days_ / shape_.records);
  const uint64_t into_day = position * days_ % shape_.records;
  auto weighted = static_cast<int64_t>(into_day * kDayWeight * 3600 / shape_.records);
  int hour = 0;
  for (; weighted >= kHourWeights[hour] * 3600; ++hour) weighted -= kHourWeights[hour] * 3600;
  return start_ + day * kSecondsPerDay + hour * 3600 + weighted / kHourWeights[hour];
}

UsageEvent Traffic::At(uint64_t position) const {
  Dice dice(shape_.seed, position);
  const uint64_t subscriber = PickSubscriber(dice);
  UsageEvent event{.customer = MakeCustomer(shape_.seed, subscriber), .serial = position};
  event.arrival = Arrival(position);
  const uint64_t longest = dice.Percent(kLatePercent) ? kLongestLateness : kLongestUsualDelay;
  const auto delay = dice.Below(std::min<uint64_t>(longest, event.arrival - start_) + 1);
  event.time = event.arrival - static_cast<int64_t>(delay);
  Locate(shape_.seed, subscriber, dice, event);
  Use(shape_.seed, subscriber, dice, event);
  return event;
}

}  // namespace cdrstore
