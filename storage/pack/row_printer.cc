#include "storage/pack/row_printer.h"

#include <utility>

#include "storage/pack/numerals.h"

namespace cdrstore::pack {
namespace {

// The most that a template prints besides long words.
constexpr size_t kTemplateRoom = kMaxSteps * 2 * kMaxLiteral;
constexpr size_t kMaxBackdrop = kMaxRecordBytes + kTemplateRoom;
// With this much to spare, only long words and whole rows need checking against the limit.
constexpr size_t kSpareRoom = kMaxBackdrop + 2 * kTemplateRoom;

}  // namespace

void RowPrinter::StartPack(const Codebook& book, size_t bytes) {
  book_ = &book;
  rows_.clear();
  segment_rows_ = segment_rows_printed_ = 0;
  if (backdrops_.size() < book.shapes.size()) backdrops_.resize(book.shapes.size());
  out_ = output_.Reserve(bytes + kSpareRoom);
  limit_ = out_ + bytes;
}

[[gnu::always_inline]] inline uint64_t RowPrinter::Read(BinReader& numbers, const SlotCode& slot) {
  const auto [range, number] = numbers.Read(slot.table);
  uint64_t* registers = context_.registers.data();
  if (slot.factor != kZeroRegister) registers[kGuessRegister] = slot.Guess(registers);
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
  Require(word.size() <= kMaxLiteral || std::ssize(word) <= limit_ + kTemplateRoom - out);
  return CopyPadded(out, word.data(), word.size());
}

// Prints what follows the step's literal.
[[gnu::always_inline]] inline char* RowPrinter::PrintStep(BinReader& numbers, const StepCode& code,
                                                          char* out) {
  const Step& step = code.step;
  if (code.slot != nullptr) {
    const uint64_t value = Read(numbers, *code.slot);
    char* end = step.form == Form::kText ? PrintWord(out, value)
                                         : PrintNumeral(step, out, value, context_.clock);
    printed_[code.index + 1] = {out, end};
    return end;
  }
  if (step.form == Form::kTime) {
    StoreWord(out, context_.clock.Bytes(step.argument));
    return out + step.width;
  }
  if (step.form == Form::kNothing) return out;
  const std::string_view source = printed_[step.argument];
  return CopyPadded(out, source.data(), std::min(source.size(), kMaxLiteral));
}

// Takes and returns the reader by value, so that the caller's can stay in registers.
BinReader RowPrinter::RenewBackdrop(BinReader numbers, const ShapeCode& shape) {
  Backdrop& backdrop = backdrops_[shape.index];
  backdrop.sizes.resize(shape.lively_steps.size());

  uint32_t* size = backdrop.sizes.data();
  char* out = out_;
  const char* piece = out;
  for (const StepCode& code : shape.steps) {
    out = CopyPadded(out, code.literal.data(), code.step.literal.size());
    if (code.lively) {
      *size++ = out - piece;
      piece = out;
    } else {
      out = PrintStep(numbers, code, out);
    }
  }
  const std::string_view text(out_, out);
  Require(text.size() <= kMaxBackdrop);
  backdrop.text.Hold(text);
  backdrop.segment = segment_;
  return numbers;
}

[[gnu::always_inline]] inline void RowPrinter::PrintShape(BinReader& numbers, uint64_t kind,
                                                          Row& row) {
  const uint64_t index = (kind - kFirstShapeKind) / kKindsPerShape;
  Require(index < book_->shapes.size());
  const ShapeCode& shape = book_->shapes[index];
  const Backdrop& backdrop = backdrops_[index];
  if (kind != ShapeKind(index, Change::kUsual) || backdrop.segment != segment_) {
    numbers = RenewBackdrop(numbers, shape);
  }

  const char* piece = backdrop.text.data();
  const uint32_t* sizes = backdrop.sizes.data();
  char* out = out_;
  for (const StepCode& code : shape.lively_steps) {
    const size_t size = *sizes++;
    out = PrintStep(numbers, code, CopyPadded(out, piece, size));
    piece += size;
  }
  if (kind == ShapeKind(index, Change::kPatched)) out = ApplyPatches(shape.delimiter, out_, out);
  row.type = shape.type;
  row.text = {out_, out - 1};  // Without the template's last delimiter.
  out_ = out - 1;
}

void RowPrinter::StartSegment(const Segment& segment, std::string_view text) {
  Require(rows_left() == 0 && segment.rows <= kMaxPackRows - rows_.size());
  segment_rows_ = segment.rows;
  segment_rows_printed_ = 0;
  segment.subscriber.Spell(out_);
  const std::string_view subscriber = printed_[0] = {out_, segment.subscriber.size};
  out_ += subscriber.size();
  Require(out_ <= limit_);
  context_.Start(*book_, subscriber);
  ++segment_;
  new_words_.clear();
  text_ = ByteReader(text);
  constexpr size_t kRowRoom = (kHeadSlots + kMaxSteps) * BinReader::kMaxNumberBytes;
  numbers_.emplace(
      std::string_view(number_bytes_.Hold(segment.numbers, kRowRoom), segment.numbers.size()));
}

void RowPrinter::PrintRows(size_t count) {
  const std::string_view subscriber = printed_[0];
  const SlotCode* head = book_->slots.data();
  BinReader numbers = *numbers_;
  const size_t end = segment_rows_printed_ + std::min(count, rows_left());
  for (size_t i = std::exchange(segment_rows_printed_, end); i < end; ++i) {
    const uint64_t kind = Read(numbers, head[kKindSlot]);
    const uint64_t gap = Read(numbers, head[i == 0 ? kFirstGapSlot : kGapSlot]);
    const auto time = static_cast<WallTime>(context_.registers[kTimeRegister] + gap);
    Require(time >= kEarliestTime && time <= kLatestTime);
    context_.clock.Set(time);
    context_.Advance();
    Row& row = rows_.emplace_back();
    row.subscriber = subscriber;
    row.time = time;
    row.load = Read(numbers, head[kLoadSlot]);
    if (kind >= kFirstShapeKind) [[likely]] {
      PrintShape(numbers, kind, row);
    } else {
      Require(kind == kRawKind || i > 0);
      row.type = kind == kRawKind ? text_.String() : (&row)[-1].type;
      row.text = kind == kRawKind ? text_.String() : (&row)[-1].text;
      Require(row.type.size() <= kMaxTypeBytes);
    }
    Require(out_ <= limit_ && row.text.size() <= kMaxRecordBytes && !numbers.overrun());
  }
  numbers_ = numbers;
  Require(rows_left() > 0 || (numbers.finished() && text_.rest().empty()));
}

// Each field, before and after, ends with the delimiter.
char* RowPrinter::ApplyPatches(char delimiter, char* start, char* end) {
  std::string_view rest(start, end);
  const auto take_field = [&] {
    const std::string_view field = rest.substr(0, rest.find(delimiter) + 1);
    Require(!field.empty());
    rest.remove_prefix(field.size());
    return field;
  };
  patched_.clear();
  for (uint64_t left = text_.Varint(); left > 0; --left) {
    for (uint64_t kept = text_.Varint(); kept > 0; --kept) patched_ += take_field();
    take_field();
    (patched_ += text_.String()) += delimiter;
  }
  patched_ += rest;
  Require(std::ssize(patched_) <= limit_ + 1 - start);
  return start + patched_.copy(start, patched_.size());
}

}  // namespace cdrstore::pack
