#include "storage/pack/row_printer.h"

#include "storage/pack/numerals.h"

namespace cdrstore::pack {
namespace {

// The most that a template prints besides long words. With this much room to spare, only those
// and whole rows need checking against the limit.
constexpr size_t kTemplateRoom = kMaxSteps * 2 * kMaxLiteral;

// Copies a text of up to kMaxLiteral bytes, and whatever follows it.
char* CopyShort(char* out, const char* text, size_t size) {
  char bytes[kMaxLiteral];
  std::memcpy(bytes, text, sizeof bytes);
  std::memcpy(out, bytes, sizeof bytes);
  return out + size;
}

}  // namespace

void RowPrinter::StartPack(const Codebook& book, size_t bytes) {
  book_ = &book;
  rows_.clear();
  out_ = output_.Reserve(bytes + 2 * kTemplateRoom);
  limit_ = out_ + bytes;
}

[[gnu::always_inline]] inline uint64_t RowPrinter::Read(BinReader& numbers, const SlotCode& slot) {
  const auto [range, number] = numbers.Read(slot.table);
  uint64_t* registers = context_.registers.data();
  registers[kGuessRegister] = slot.Guess(registers);
  uint64_t value = registers[range.source] + number;
  if (slot.history != SlotCode::kNoHistory) {
    const uint64_t recent = context_.histories[slot.history].values[number % kHistorySize];
    value ^= (value ^ recent) & -uint64_t{range.way == Way::kRecent};
  }
  context_.Remember(slot, value, range.way);
  return value;
}

[[gnu::always_inline]] inline char* RowPrinter::PrintWord(char* out, uint64_t number) {
  if (number == kAbsent) return out;
  std::string_view word;
  if (number < book_->words.size()) {
    word = book_->words[number];
  } else {
    if (number == context_.registers[kNewWordRegister]) {
      new_words_.push_back(text_.String());
      ++context_.registers[kNewWordRegister];
    }
    Require(number - book_->words.size() < new_words_.size());
    word = new_words_[number - book_->words.size()];
  }
  if (word.size() <= kMaxLiteral) return CopyShort(out, word.data(), word.size());
  Require(static_cast<ptrdiff_t>(word.size()) <= limit_ + kTemplateRoom - out);
  return out + word.copy(out, word.size());
}

// Returns the end of the record, before the template's last delimiter.
[[gnu::always_inline]] inline char* RowPrinter::PrintShape(BinReader& numbers,
                                                           const ShapeCode& shape, char* out) {
  std::string_view* printed = &printed_[1];
  for (const StepCode& code : shape.steps) {
    const Step& step = code.step;
    char* const start = out = CopyShort(out, code.literal.data(), step.literal.size());
    if (code.slot != nullptr) {
      const uint64_t value = Read(numbers, *code.slot);
      out = step.form == Form::kText ? PrintWord(out, value)
                                     : PrintNumeral(step, out, value, context_.clock);
    } else if (step.form == Form::kCopy) {
      const std::string_view source = printed_[step.argument];
      out = CopyShort(out, source.data(), std::min(source.size(), kMaxLiteral));
    } else if (step.form != Form::kNothing) {
      StoreWord(out, step.form == Form::kDate ? context_.clock.Date(step.argument)
                                              : context_.clock.Clock(step.argument));
      out += step.width;
    }
    *printed++ = {start, out};
  }
  return out - 1;
}

void RowPrinter::PrintSegment(const Segment& segment, std::string_view text) {
  Require(segment.rows <= kMaxPackRows - rows_.size());
  Row row;
  segment.subscriber.Spell(out_);
  row.subscriber = printed_[0] = {out_, segment.subscriber.size};
  out_ += row.subscriber.size();
  Require(out_ <= limit_);
  context_.Start(*book_, row.subscriber);
  new_words_.clear();
  text_ = ByteReader(text);
  constexpr size_t kRowRoom = (kHeadSlots + kMaxSteps) * BinReader::kMaxNumberBytes;
  BinReader numbers({numbers_.Hold(segment.numbers, kRowRoom), segment.numbers.size()});
  const SlotCode* head = book_->slots.data();

  for (size_t i = 0; i < segment.rows; ++i) {
    context_.Advance(Read(numbers, head[i == 0 ? kFirstGapSlot : kGapSlot]));
    row.time = context_.clock.time();
    row.load = Read(numbers, head[kLoadSlot]);
    const uint64_t kind = Read(numbers, head[kKindSlot]);
    if (kind == kRawKind) {
      row.type = text_.String();
      row.text = text_.String();
      Require(row.type.size() <= kMaxTypeBytes);
    } else if (kind != kRepeatKind) {
      Require(kind < ShapeKind(book_->shapes.size(), false));
      const ShapeCode& shape = book_->shapes[kind / 2 - 1];
      char* end = PrintShape(numbers, shape, out_);
      if (kind % 2 == 1) end = ApplyPatches(shape, out_, end);
      row.type = shape.type;
      row.text = {out_, end};
      out_ = end;
    }
    Require(out_ <= limit_ && row.text.size() <= kMaxRecordBytes && !numbers.overrun());
    rows_.push_back(row);
  }
  Require(numbers.finished() && text_.rest().empty());
}

char* RowPrinter::ApplyPatches(const ShapeCode& shape, char* start, const char* end) {
  const auto field_end = [&](size_t field) {
    const auto [step, offset] = shape.field_ends[field];
    return printed_[step + 1].data() - shape.steps[step].step.literal.size() + offset;
  };
  patched_.clear();
  const char* kept = start;
  size_t next_field = 0;
  for (uint64_t left = text_.Varint(); left > 0; --left) {
    const uint64_t field = text_.Varint();
    Require(field >= next_field && field < shape.field_ends.size());
    patched_.append(kept, field == 0 ? start : field_end(field - 1) + 1);
    patched_ += text_.String();
    kept = field_end(field);
    next_field = field + 1;
  }
  patched_.append(kept, end);
  Require(static_cast<ptrdiff_t>(patched_.size()) <= limit_ - start);
  return start + patched_.copy(start, patched_.size());
}

}  // namespace cdrstore::pack
