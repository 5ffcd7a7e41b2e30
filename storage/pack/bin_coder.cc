#include "storage/pack/bin_coder.h"

#include <utility>

namespace cdrstore::pack {
namespace {

// Odd, so that it visits every state, and scatters each bin's states evenly.
constexpr uint32_t kSpreadStep = kStates / 2 + kStates / 8 + 3;

Register SourceOf(Way way, const Slot& slot) {
  if (way == Way::kGuess)
    return slot.guess.factor == kZeroRegister ? slot.guess.base : kGuessRegister;
  if (way == Way::kNewWord) return kNewWordRegister;
  return way == Way::kEcho ? slot.echo : kZeroRegister;
}

// Fills a buffer from its end, so that the bits put last are read first.
class BackwardBits {
 public:
  explicit BackwardBits(char* end) : at_(end) {}

  // At most 56 bits.
  void Put(uint64_t value, int bits) {
    pending_ = pending_ << bits | value;
    count_ += bits;
    StoreWord(at_ - 8, pending_ << 1 << (63 - count_));
    at_ -= count_ / 8;
    count_ %= 8;
  }

  // Marks the first bit with a one after zeros, and returns the first byte.
  const char* Close() {
    Put(1, 1);
    Put(0, (8 - count_) % 8);
    return at_;
  }

 private:
  char* at_;
  uint64_t pending_ = 0;
  uint32_t count_ = 0;
};

}  // namespace

BinTable::BinTable(const Slot& slot) {
  uint8_t first_state = 0;
  uint32_t spread = 0;
  for (const Bin& bin : slot.bins) {
    for (int i = 0; i < bin.weight; ++i, spread += kSpreadStep) {
      states_[spread % kStates].range = ranges_.size();
    }
    const uint64_t mask = bin.bits == 64 ? ~uint64_t{0} : (uint64_t{1} << bin.bits) - 1;
    ranges_.push_back({static_cast<uint64_t>(bin.low), mask, bin.bits, bin.way,
                       SourceOf(bin.way, slot), bin.weight,
                       static_cast<uint8_t>(kStateBits + 1 - std::bit_width(bin.weight)),
                       first_state});
    first_state += bin.weight;
    for (size_t way = static_cast<size_t>(bin.way); way < kWays; ++way) ++way_starts_[way + 1];
  }
  std::array<uint16_t, kMaxBins> seen{};
  for (uint32_t index = 0; index < kStates; ++index) {
    State& state = states_[index];
    const Range& range = ranges_[state.range];
    const uint32_t rank = seen[state.range]++;
    next_states_[range.first_state + rank] = index;
    state.bits = kStateBits + 1 - std::bit_width(range.weight + rank);
    state.all_bits = state.bits + range.bits;
    state.next = ((range.weight + rank) << state.bits) - kStates;
  }
}

std::string_view BinWriter::Finish() {
  const size_t room = (count_ + 2) * BinReader::kMaxNumberBytes;
  char* end = stream_.Reserve(room) + room;
  BackwardBits out(end);
  uint32_t state = kStates;
  for (size_t left = std::exchange(count_, 0); left > 0; --left) {
    const Item item = items_[left - 1];
    const BinTable::Range& range = *item.range;
    // Sheds low bits until the state is from `weight` to twice that.
    const uint32_t weight = range.weight;
    const int shed = range.most_shed - (state < weight << range.most_shed);
    uint64_t place = item.number - range.low;
    int bits = range.bits;
    if (bits > 47) [[unlikely]] {
      out.Put(place >> 32, bits - 32);
      place &= 0xffffffff;
      bits = 32;
    }
    out.Put(place << shed | (state & ((1U << shed) - 1)), bits + shed);
    state = kStates + item.next_states[range.first_state + (state >> shed) - weight];
  }
  out.Put(state - kStates, kStateBits);

  return {out.Close(), end};
}

}  // namespace cdrstore::pack
