#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "storage/pack/codebook.h"
#include "storage/pack/row_clock.h"

namespace cdrstore::pack {

// The values that a subscriber has had in one column, in order of first appearance.
struct History {
  std::array<uint64_t, kHistorySize> values{};
  size_t count = 0;
};

// All that a row is predicted from. It starts afresh with each subscriber of a pack, so that one
// can be decoded without the others. Encoder and decoder keep theirs alike by making the same
// calls.
struct Context {
  void Start(const Codebook& book, std::string_view subscriber) {
    registers.assign(SlotRegister(book.slots.size()), 0);
    registers[kNewWordRegister] = book.words.size();
    registers[kSubscriberRegister] = ParseInteger<uint64_t>(subscriber).value_or(0);
    registers[kTimeRegister] = book.epoch;
    if (histories.size() < book.histories) histories.resize(book.histories);
    for (size_t i = 0; i < book.histories; ++i) histories[i].count = 0;
  }

  // Moves on to the time that the clock has been set to.
  void Advance() {
    registers[kGapRegister] = clock.time() - registers[kTimeRegister];
    registers[kTimeRegister] = clock.time();
    registers[kMinusTimeRegister] = -clock.time();
    registers[kDateRegister] = clock.date_number();
    registers[kClockRegister] = clock.since_midnight();
  }

  // Takes note of a slot's value, which was coded in `way`.
  void Remember(const SlotCode& slot, uint64_t value, Way way) {
    registers[slot.own] = registers[slot.column] = value;
    if (slot.history == SlotCode::kNoHistory) return;
    // The place after the last is always overwritten, to save a branch. So it is never referred to.
    History& history = histories[slot.history];
    history.values[history.count % kHistorySize] = value;
    history.count += way < Way::kEcho;
  }

  std::vector<uint64_t> registers;
  std::vector<History> histories;
  RowClock clock;
};

}  // namespace cdrstore::pack
