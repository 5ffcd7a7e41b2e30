#include "storage/pack/row_matcher.h"

#include <algorithm>

#include "record/byte_block.h"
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

// Both texts are padded.
[[gnu::always_inline]] inline bool SameBytes(const char* left, const char* right, size_t size) {
  Bytes16 differences{};
  size_t done = 0;
  for (; done + 16 < size; done += 16) differences |= Load16(left + done) ^ Load16(right + done);
  constexpr Bytes16 kLanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto wanted = reinterpret_cast<Bytes16>(kLanes < static_cast<uint8_t>(size - done));
  differences |= (Load16(left + done) ^ Load16(right + done)) & wanted;
  const auto words = reinterpret_cast<Words2>(differences);
  return (words[0] | words[1]) == 0;
}

// Types are too short to be worth a call to memcmp.
bool SameType(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  size_t same = 0;
  while (same < left.size() && left[same] == right[same]) ++same;
  return same == left.size();
}

}  // namespace

// Returns the end of what follows the step's literal, or null if the text has something else.
[[gnu::always_inline]] inline const char* RowMatcher::MatchVariable(const StepCode& code,
                                                                    char delimiter, const char* at,
                                                                    const RowClock& clock) {
  const Step& step = code.step;
  size_t size = 0;
  if (step.form == Form::kTime) {
    size = step.width;
    if ((LoadWord(at) ^ clock.Bytes(step.argument)) << (64 - 8 * size) != 0) return nullptr;
  } else if (step.form == Form::kCopy) {
    size = std::min(texts_[step.argument].size(), kMaxLiteral);
    if (size > 0 && !SameBytes(at, texts_[step.argument].data(), size)) return nullptr;
  } else if (step.form == Form::kText) {
    while (at[size] != delimiter && at[size] != static_cast<char>(step.argument)) ++size;
  } else if (step.form != Form::kNothing) {
    const Numeral numeral = ParseNumeral(step, at, clock);
    values_[code.index] = numeral.value;
    size = numeral.size;
  }
  texts_[code.index + 1] = {at, size};
  return at + size;
}

void RowMatcher::StartSubscriber(std::string_view subscriber) {
  texts_[0] = {subscriber_.Hold(subscriber), subscriber.size()};
  ++segment_;
}

const ShapeCode* RowMatcher::Match(const Row& row, const RowClock& clock) {
  const size_t size = row.text.size();
  char* copy = padded_.Hold(row.text, 1);
  std::memset(copy + size, 0, 32);
  line_ = {copy, size};
  patches_.clear();
  steady_ = true;
  for (const ShapeCode& shape : book_.shapes) {
    if (!SameType(shape.type, row.type) || backdrops_[shape.index].segment != segment_) continue;
    copy[size] = shape.delimiter;
    if (MatchBackdrop(shape, clock)) return &shape;
  }

  steady_ = false;
  copy[size] = '\0';
  const ShapeCode* shape = FindShape(row);
  if (shape == nullptr) return nullptr;
  copy[size] = shape->delimiter;
  MatchSteps(*shape, clock);
  if (2 * patches_.size() > shape->field_ends.size()) return nullptr;
  KeepBackdrop(*shape);
  return shape;
}

bool RowMatcher::MatchBackdrop(const ShapeCode& shape, const RowClock& clock) {
  const Backdrop& backdrop = backdrops_[shape.index];
  const char* piece = backdrop.text.data();
  const uint32_t* size = backdrop.sizes.data();
  const char* at = line_.data();
  const char* last_delimiter = at + line_.size();
  for (const StepCode* code = shape.lively_steps.data(); code->step.form != Form::kNothing;
       ++code) {
    if (*size > last_delimiter - at || !SameBytes(at, piece, *size)) return false;
    at = MatchVariable(*code, shape.delimiter, at + *size, clock);
    if (at == nullptr) return false;
    piece += *size++;
  }
  return *size == last_delimiter + 1 - at && SameBytes(at, piece, *size);
}

void RowMatcher::KeepBackdrop(const ShapeCode& shape) {
  Backdrop& backdrop = backdrops_[shape.index];
  // A patched row is not what its template prints.
  backdrop.segment = patches_.empty() ? segment_ : 0;
  if (!patches_.empty()) return;
  backdrop.sizes.resize(shape.lively_steps.size());
  uint32_t* size = backdrop.sizes.data();
  char* out = backdrop.text.Reserve(line_.size() + 1);
  const char* at = line_.data();
  for (const StepCode& code : shape.lively_steps) {
    const std::string_view lively = texts_[code.index + 1];
    out = CopyPadded(out, at, *size++ = lively.data() - at);
    at = lively.data() + lively.size();
  }
}

// Matching relies on the text having as many delimiters as the template's literals, and on no
// other step taking one. That keeps it inside the text.
const ShapeCode* RowMatcher::FindShape(const Row& row) const {
  char counted = 0;
  size_t fields = 0;
  for (const ShapeCode& shape : book_.shapes) {
    if (!SameType(shape.type, row.type)) continue;
    if (shape.delimiter != counted) {
      counted = shape.delimiter;
      fields = CountByte(line_, counted) + 1;
    }
    if (fields != shape.field_ends.size()) continue;
    return row.subscriber.find(counted) == std::string_view::npos ? &shape : nullptr;
  }
  return nullptr;
}

void RowMatcher::MatchSteps(const ShapeCode& shape, const RowClock& clock) {
  const size_t steps = shape.steps.size();
  for (Position position{0, line_.data()}; position.step < steps; ++position.step) {
    const StepCode& code = shape.steps[position.step];
    if (SameBytes(position.at, code.literal.data(), code.step.literal.size())) [[likely]] {
      position.at += code.step.literal.size();
    } else {
      position = PatchFields(shape, position, 0, false);
    }
    const char* end = nullptr;
    while (
        !(end = MatchVariable(shape.steps[position.step], shape.delimiter, position.at, clock))) {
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
