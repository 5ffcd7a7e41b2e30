#pragma once

#include <array>
#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/row.h"
#include "storage/pack/context.h"
#include "storage/pack/row_matcher.h"

namespace cdrstore::pack {

// A slot's value, as a number to add to something that the decoder knows.
struct Explanation {
  Way way;
  uint64_t number;
};

// Turns rows into the values of slots, and text for what has no slot. The encoder codes the
// values; training studies them.
class RowSplitter {
 public:
  explicit RowSplitter(const Codebook& book);

  void StartSubscriber(std::string_view subscriber);

  // Calls `sink(slot, value)` for each value in coding order. It returns the Way that it took.
  template <typename Sink>
  void Split(const Row& row, Sink&& sink) {
    const auto put = [&](const SlotCode& slot, uint64_t value) __attribute__((always_inline)) {
      const Way way = sink(slot, value);
      if (slot.history != SlotCode::kNoHistory && way < Way::kEcho) {
        places_[slot.history][PlaceHash(value)] = context_.histories[slot.history].count;
      }
      context_.Remember(slot, value, way);
    };
    const uint64_t gap = row.time - context_.registers[kTimeRegister];
    const size_t gap_slot = first_row_ ? kFirstGapSlot : kGapSlot;
    context_.clock.Set(row.time);
    const uint64_t kind = Classify(row, gap);
    put(book_.slots[kKindSlot], kind);
    put(book_.slots[gap_slot], gap);
    context_.Advance();
    put(book_.slots[kLoadSlot], row.load);
    if (kind == kRawKind || kind == kRepeatKind) return;
    for (const SlotCode& slot : matcher_.steady() ? shape_->lively_slots : shape_->slots) {
      put(slot, slot.word ? NumberWord(matcher_.text(slot.step)) : matcher_.value(slot.step));
      if (slot.word) context_.registers[kNewWordRegister] = book_.words.size() + new_words_.size();
    }
    if (!matcher_.patches().empty()) SpellPatches();
  }

  // The best way to code a value, for a sink to call.
  [[gnu::always_inline]] Explanation Explain(const SlotCode& slot, uint64_t value) const {
    const uint64_t* registers = context_.registers.data();
    if (slot.echo != kGuessRegister && value == registers[slot.echo]) return {Way::kEcho, 0};
    if (value == kAbsent) return {Way::kAbsolute, value};
    if (slot.word && value == registers[kNewWordRegister]) return {Way::kNewWord, 0};
    if (slot.history != SlotCode::kNoHistory) {
      const History& history = context_.histories[slot.history];
      const size_t place = places_[slot.history][PlaceHash(value)];
      if (history.values[place] == value && place < history.count &&
          place != history.count % kHistorySize) {
        return {Way::kRecent, place};
      }
    }
    return {Way::kGuess, value - slot.Guess(registers)};
  }

  const Context& context() const { return context_; }
  // The text so far. It may be cleared between subscribers.
  std::string& text() { return text_; }

 private:
  struct NewWord {
    size_t offset;  // In `text_`.
    size_t size;
  };

  static size_t PlaceHash(uint64_t value) { return value * 0x9e3779b97f4a7c15 >> 53; }

  uint64_t Classify(const Row& row, uint64_t gap);
  uint64_t NumberWord(std::string_view word);
  void SpellPatches();

  const Codebook& book_;
  Context context_;
  RowMatcher matcher_;
  const ShapeCode* shape_ = nullptr;
  bool first_row_ = true;
  std::bitset<kMaxShapes> shapes_seen_;
  std::string raw_type_;
  std::string text_;
  std::vector<NewWord> new_words_;
  // Hints by hash, never cleared: where a word is in `new_words_`, or a value in a history.
  std::array<uint32_t, 4096> word_places_{};
  std::vector<std::array<uint8_t, 2048>> places_;
};

}  // namespace cdrstore::pack
