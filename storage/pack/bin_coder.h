#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "storage/pack/digits.h"
#include "storage/pack/model.h"
#include "storage/pack/scratch.h"

// Codes a number as its bin, by tabled asymmetric numeral systems (tANS), and its place in the bin,
// as plain bits. A likely bin costs a small fraction of a bit. All tables have the same number of
// states, so one stream can switch between them at every number.
namespace cdrstore::pack {

// The tables of one slot.
class BinTable {
 public:
  struct Range {
    uint64_t low;
    uint64_t mask;
    uint8_t bits;
    Way way;
    Register source;  // What the way adds to.
    uint16_t weight;
    uint8_t most_shed;    // Coding it takes this many bits off the state, or one fewer.
    uint8_t first_state;  // Its place in `next_states_`.

    bool Holds(uint64_t number) const { return number - low <= mask; }
  };

  BinTable() = default;
  explicit BinTable(const Slot& slot);

  // The bin of `way` that holds `number`, or null. Way::kAbsolute holds every number.
  const Range* Find(Way way, uint64_t number) const {
    const Range* first = ranges_.data() + way_starts_[static_cast<size_t>(way)];
    const Range* end = ranges_.data() + way_starts_[static_cast<size_t>(way) + 1];
    if (first == end) return nullptr;
    // Unlike std::upper_bound, this has no branch that depends on the number.
    for (size_t count = end - first - 1; count > 1; count -= count / 2) {
      const bool above = static_cast<int64_t>(first[count / 2].low) <= static_cast<int64_t>(number);
      first += above ? count / 2 : 0;
    }
    if (first->Holds(number)) [[likely]]
      return first;
    return end[-1].Holds(number) ? end - 1 : nullptr;
  }

 private:
  friend class BinWriter;
  friend class BinReader;

  static_assert(kStates == 256, "a state is kept in a byte");

  struct State {
    uint8_t next;  // Plus the next `bits` bits of the stream.
    uint8_t bits;
    uint8_t all_bits;  // With those of the place in the bin.
    uint8_t range;
  };

  std::vector<Range> ranges_;
  std::array<uint8_t, kWays + 1> way_starts_{};
  std::array<State, kStates> states_{};
  std::array<uint8_t, kStates> next_states_{};
};

// Keeps its numbers until Finish, since tANS is written from last to first.
class BinWriter {
 public:
  [[gnu::always_inline]] void Add(const BinTable& table, const BinTable::Range& range,
                                  uint64_t number) {
    if (count_ == items_.size()) [[unlikely]]
      items_.resize(2 * count_ + 1024);
    items_[count_++] = {table.next_states_.data(), &range, number};
  }

  // The stream of the numbers added since the last call, valid until the next.
  std::string_view Finish();

 private:
  struct Item {
    const uint8_t* next_states;
    const BinTable::Range* range;
    uint64_t number;
  };

  std::vector<Item> items_;
  size_t count_ = 0;
  Scratch stream_;
};

class BinReader {
 public:
  static constexpr size_t kMaxNumberBytes = 10;

  struct Number {
    const BinTable::Range& range;
    uint64_t value;
  };

  // Reading is unchecked: the caller pads the stream for as many numbers as it reads between two
  // looks at overrun().
  explicit BinReader(std::string_view stream) : bytes_(stream.data()), end_(8 * stream.size()) {
    Require(!stream.empty() && stream.front() != 0);
    position_ = std::countr_zero(static_cast<uint8_t>(stream.front())) + 1;
    state_ = Peek() % kStates;
    position_ += kStateBits;
  }

  [[gnu::always_inline]] Number Read(const BinTable& table) {
    const BinTable::State& state = table.states_[state_];
    const BinTable::Range& range = table.ranges_[state.range];
    const uint64_t word = Peek();
    uint64_t place = word >> state.bits;
    state_ = state.next + (word ^ place << state.bits);
    if (state.all_bits > 57) [[unlikely]]
      place = (place & 0xffffffff) | Peek(state.bits + 32) << 32;
    position_ += state.all_bits;
    return {range, range.low + (place & range.mask)};
  }

  bool overrun() const { return position_ > end_; }
  // Whether the stream was read exactly to where its writer began.
  bool finished() const { return position_ == end_ && state_ == 0; }

 private:
  // At least 57 bits.
  uint64_t Peek(size_t skip = 0) const {
    return LoadWord(bytes_ + (position_ + skip) / 8) >> (position_ + skip) % 8;
  }

  const char* bytes_;
  size_t end_;
  size_t position_;
  size_t state_;
};

}  // namespace cdrstore::pack
