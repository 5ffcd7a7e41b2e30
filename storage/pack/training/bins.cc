#include "storage/pack/training/bins.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace cdrstore::pack {
namespace {

// Neighbouring numbers of a sample.
struct Group {
  int64_t low;
  int64_t high;
  size_t count;
};

struct CountedBin {
  Bin bin;
  double count;
};

constexpr size_t kQuantiles = 96;
constexpr size_t kMostGuessBins = 80;
constexpr size_t kMostRecentBins = 16;

uint64_t Distance(int64_t low, int64_t high) {
  return static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
}

uint8_t BitsFor(int64_t low, int64_t high) { return std::bit_width(Distance(low, high)); }

// Within a hundredth, and several times as fast as std::log2.
float RoughLog2(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  const float fraction = static_cast<float>(bits & 0x7fffff) / 0x800000;
  return static_cast<float>(bits >> 23) - 127 + fraction + 0.346F * fraction * (1 - fraction);
}

// Each distinct number alone if they are few. Otherwise quantiles, also cut around frequent numbers
// and at wide gaps.
std::vector<Group> GroupNumbers(std::vector<int64_t>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  std::vector<Group> distinct;
  for (const int64_t number : numbers) {
    if (distinct.empty() || distinct.back().low != number) distinct.push_back({number, number, 0});
    ++distinct.back().count;
  }
  if (distinct.size() <= 3 * kQuantiles / 2) return distinct;
  const size_t share = numbers.size() / kQuantiles + 1;
  std::vector<Group> groups{distinct.front()};
  for (size_t i = 1; i < distinct.size(); ++i) {
    Group& last = groups.back();
    const Group& next = distinct[i];
    const uint64_t gap = Distance(last.high, next.low);
    const bool leap = last.count > 2 && gap / 16 > Distance(last.low, last.high);
    const bool lonely = last.count <= 2 && i + 2 < distinct.size() &&
                        gap / 256 > Distance(next.low, distinct[i + 2].low);
    if (last.count >= share || next.count >= share ||
        ((leap || lonely) && groups.size() < 3 * kQuantiles)) {
      groups.push_back(next);
    } else {
      last.high = next.high;
      last.count += next.count;
    }
  }
  return groups;
}

// The cheapest way to join neighbouring groups, if each that remains costs `penalty` bits.
std::vector<Group> JoinGroups(const std::vector<Group>& groups, size_t total, float penalty) {
  const float log_total = RoughLog2(static_cast<float>(total));
  std::vector<float> cost(groups.size() + 1, std::numeric_limits<float>::max());
  std::vector<size_t> start(groups.size() + 1);
  cost[0] = 0;
  for (size_t end = 1; end <= groups.size(); ++end) {
    float count = 0;
    for (size_t first = end; first-- > 0;) {
      count += static_cast<float>(groups[first].count);
      const float bits = BitsFor(groups[first].low, groups[end - 1].high);
      const float joined = cost[first] + penalty + count * (bits + log_total - RoughLog2(count));
      if (joined < cost[end]) {
        cost[end] = joined;
        start[end] = first;
      }
    }
  }
  std::vector<Group> joined;
  for (size_t end = groups.size(); end > 0; end = start[end]) {
    Group& group = joined.emplace_back(Group{groups[start[end]].low, groups[end - 1].high, 0});
    for (size_t i = start[end]; i < end; ++i) group.count += groups[i].count;
  }
  std::reverse(joined.begin(), joined.end());
  return joined;
}

void AddFittedBins(std::vector<CountedBin>& bins, Way way, std::vector<int64_t>& numbers,
                   size_t most) {
  const std::vector<Group> groups = GroupNumbers(numbers);
  // A bin must earn its place in the model, and a stray number is no proof of a pattern.
  // Each also makes the encoder search longer.
  float penalty =
      16.0F + BitsFor(numbers.front(), numbers.back()) + static_cast<float>(numbers.size()) / 25;
  std::vector<Group> joined;
  for (; (joined = JoinGroups(groups, numbers.size(), penalty)).size() > most;) penalty *= 2;
  for (const Group& group : joined) {
    bins.push_back(
        {{way, BitsFor(group.low, group.high), 0, group.low}, static_cast<double>(group.count)});
  }
}

// Wider than the sample, for the numbers that it did not show.
Bin CoverOf(const std::vector<int64_t>& sorted) {
  const auto bits =
      static_cast<uint8_t>(std::clamp(BitsFor(sorted.front(), sorted.back()) + 2, 8, 64));
  const uint64_t margin = uint64_t{1} << (bits - 2);
  return {Way::kGuess, bits, 0, static_cast<int64_t>(sorted.front() - margin)};
}

// Shares out kStates, at least one each.
std::vector<Bin> Weigh(const std::vector<CountedBin>& counted) {
  double total = 0;
  for (const CountedBin& each : counted) total += each.count;
  std::vector<Bin> bins;
  int spare = kStates;
  for (const CountedBin& each : counted) {
    bins.push_back(each.bin);
    bins.back().weight = std::max(1, static_cast<int>(each.count / total * kStates));
    spare -= bins.back().weight;
  }
  while (spare != 0) {
    const int change = spare > 0 ? 1 : -1;
    size_t best = 0;
    double best_gain = std::numeric_limits<double>::lowest();
    for (size_t i = 0; i < bins.size(); ++i) {
      const double gain = change * counted[i].count / (bins[i].weight + change / 2.0);
      if (bins[i].weight + change > 0 && gain > best_gain) {
        best = i;
        best_gain = gain;
      }
    }
    bins[best].weight += change;
    spare -= change;
  }
  return bins;
}

}  // namespace

std::vector<Bin> ChooseBins(NumbersByWay numbers, uint64_t largest) {
  const auto of = [&](Way way) -> auto& { return numbers[static_cast<size_t>(way)]; };
  constexpr double kUnseen = 0.5;
  std::vector<CountedBin> bins;
  const auto add_single = [&](Way way, uint64_t number) {
    if (of(way).empty()) return;
    bins.push_back(
        {{way, 0, 0, static_cast<int64_t>(number)}, static_cast<double>(of(way).size())});
  };
  add_single(Way::kAbsolute, kAbsent);
  // For when the guess goes wrong in a way that the sample did not show.
  if (largest >> 40 == 0) {
    bins.push_back({{Way::kAbsolute, static_cast<uint8_t>(std::bit_width(largest) + 8)}, kUnseen});
  }
  bins.push_back({{Way::kAbsolute, 64}, kUnseen});
  if (!of(Way::kGuess).empty()) {
    AddFittedBins(bins, Way::kGuess, of(Way::kGuess), kMostGuessBins);
    bins.push_back({CoverOf(of(Way::kGuess)), kUnseen});
  }
  add_single(Way::kNewWord, 0);
  add_single(Way::kEcho, 0);
  if (!of(Way::kRecent).empty()) {
    AddFittedBins(bins, Way::kRecent, of(Way::kRecent), kMostRecentBins);
    bins.push_back({{Way::kRecent, std::bit_width(kHistorySize - 1)}, kUnseen});
  }
  return Weigh(bins);
}

// A number that recurs costs by its frequency, and any other by how far away its neighbours are.
double EstimateBits(std::vector<int64_t> numbers) {
  if (numbers.empty()) return 0;
  std::sort(numbers.begin(), numbers.end());
  const size_t size = numbers.size();
  double bits = 0;
  for (size_t first = 0, end = 0; first < size; first = end) {
    while (end < size && numbers[end] == numbers[first]) ++end;
    const auto count = static_cast<float>(end - first);
    float density = count;
    if (count < 3) {
      const size_t low = first - std::min<size_t>(first, 2);
      const size_t high = std::min(end + 1, size - 1);
      density = static_cast<float>(std::max<size_t>(high - low, 1)) /
                (static_cast<float>(Distance(numbers[low], numbers[high])) + 1);
    }
    bits += count * RoughLog2(static_cast<float>(size) / density);
  }
  return bits / static_cast<double>(size);
}

}  // namespace cdrstore::pack
