#include "storage/pack/row_matcher.h"

#include <algorithm>

#include "storage/pack/numerals.h"

namespace cdrstore::pack {
namespace {

using Bytes16 = uint8_t __attribute__((vector_size(16)));
using Words2 = uint64_t __attribute__((vector_size(16)));

Bytes16 Load16(const char* at) {
  Bytes16 bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

bool LiteralIsAt(const StepCode& code, const char* at) {
  const auto differences = [&](size_t i) {
    return (Load16(at + i) ^ Load16(&code.literal[i])) & Load16(&code.literal_mask[i]);
  };
  const auto words = reinterpret_cast<Words2>(differences(0) | differences(16));
  return (words[0] | words[1]) == 0;
}

// The end of `width` bytes at `at` if they are the first of `word`, or else null.
const char* SkipWord(const char* at, uint64_t word, size_t width) {
  return (LoadWord(at) ^ word) << (64 - 8 * width) == 0 ? at + width : nullptr;
}

const char* SkipText(const char* at, std::string_view text) {
  if (text.size() > 8)
    return std::memcmp(at, text.data(), text.size()) ? nullptr : at + text.size();
  return text.empty() ? at : SkipWord(at, LoadWord(text.data()), text.size());
}

}  // namespace

size_t CountByte(std::string_view text, char byte) {
  size_t count = 0;
  while (text.size() >= 16) {
    // Few enough blocks that the sum of eight lanes fits in a byte.
    Bytes16 lanes{};
    for (int i = 0; i < 15 && text.size() >= 16; ++i, text.remove_prefix(16)) {
      lanes -= reinterpret_cast<Bytes16>(Load16(text.data()) == static_cast<uint8_t>(byte));
    }
    const auto words = reinterpret_cast<Words2>(lanes);
    count += (words[0] + words[1]) * 0x0101010101010101 >> 56;
  }
  return count + std::count(text.begin(), text.end(), byte);
}

const ShapeCode* RowMatcher::Match(const Row& row, const RowClock& clock) {
  // The subscriber goes behind the text and its padding, to be padded too.
  const size_t size = row.text.size();
  char* copy = padded_.Hold(row.text, Scratch::kPadding + row.subscriber.size());
  std::memset(copy + size, 0, Scratch::kPadding);
  line_ = {copy, size};
  char* subscriber = copy + size + Scratch::kPadding;
  texts_[0] = {subscriber, row.subscriber.copy(subscriber, row.subscriber.size())};

  const ShapeCode* shape = FindShape(row);
  if (shape == nullptr) return nullptr;
  copy[size] = shape->delimiter;
  patches_.clear();
  MatchSteps(*shape, clock);
  return 2 * patches_.size() <= shape->field_ends.size() ? shape : nullptr;
}

// Matching relies on the text having as many delimiters as the template's literals, and on no
// other step taking one. That keeps it inside the text.
const ShapeCode* RowMatcher::FindShape(const Row& row) const {
  char counted = 0;
  size_t fields = 0;
  for (const ShapeCode& shape : book_.shapes) {
    if (shape.type != row.type) continue;
    if (shape.delimiter != counted) {
      counted = shape.delimiter;
      // Counting on into the padding spares it a ragged end.
      fields = CountByte({line_.data(), (line_.size() + 15) / 16 * 16}, counted) + 1;
    }
    if (fields != shape.field_ends.size()) continue;
    return row.subscriber.find(counted) == std::string_view::npos ? &shape : nullptr;
  }
  return nullptr;
}

// Returns the end of what follows the step's literal, or null if the text has something else.
[[gnu::always_inline]] inline const char* RowMatcher::MatchVariable(const ShapeCode& shape,
                                                                    Position position,
                                                                    const RowClock& clock) {
  const auto [index, at] = position;
  const Step& step = shape.steps[index].step;
  const char* end = at;
  switch (step.form) {
    case Form::kNothing:
      return at;
    case Form::kCopy:
      return SkipText(at, texts_[step.argument].substr(0, kMaxLiteral));
    case Form::kDate:
      return SkipWord(at, clock.Date(step.argument), step.width);
    case Form::kClock:
      return SkipWord(at, clock.Clock(step.argument), step.width);
    case Form::kText:
      while (*end != shape.delimiter && *end != static_cast<char>(step.argument)) ++end;
      break;
    default:
      const Numeral numeral = ParseNumeral(step, at, clock);
      values_[index] = numeral.value;
      end += numeral.size;
  }
  texts_[index + 1] = {at, end};
  return end;
}

void RowMatcher::MatchSteps(const ShapeCode& shape, const RowClock& clock) {
  const size_t steps = shape.steps.size();
  for (Position position{0, line_.data()}; position.step < steps; ++position.step) {
    const StepCode& code = shape.steps[position.step];
    if (LiteralIsAt(code, position.at)) [[likely]] {
      position.at += code.step.literal.size();
    } else {
      position = PatchFields(shape, position, 0, false);
    }
    const char* end = nullptr;
    while ((end = MatchVariable(shape, position, clock)) == nullptr) {
      position = PatchFields(shape, position, shape.steps[position.step].step.literal.size(), true);
    }
    position.at = end;
  }
}

// Goes on from `offset` in a step's literal, patching each field that differs, until it reaches
// the end of a literal. `stuck` says that the current field is known to differ.
RowMatcher::Position RowMatcher::PatchFields(const ShapeCode& shape, Position position,
                                             size_t offset, bool stuck) {
  auto [step, at] = position;
  for (;; stuck = false) {
    const std::string& literal = shape.steps[step].step.literal;
    for (; offset < literal.size() && literal[offset] == *at; ++at) ++offset;
    if (offset == literal.size() && !stuck) return {step, at};

    const char* start = at;
    while (start > line_.data() && start[-1] != shape.delimiter) --start;
    while (*at != shape.delimiter) ++at;
    const auto field_end = std::lower_bound(shape.field_ends.begin(), shape.field_ends.end(),
                                            ShapeCode::FieldEnd{step, offset});
    patches_.push_back({static_cast<size_t>(field_end - shape.field_ends.begin()), {start, at}});
    for (; step < field_end->step; ++step) {
      values_[step] = kAbsent;
      texts_[step + 1] = {};
    }
    offset = field_end->offset;
  }
}

}  // namespace cdrstore::pack
