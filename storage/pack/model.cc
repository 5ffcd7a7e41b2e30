#include "storage/pack/model.h"

#include <algorithm>

#include "base/serial.h"
#include "record/row.h"
#include "storage/pack/compression.h"

namespace cdrstore::pack {
namespace {

constexpr uint64_t kFormatVersion = 1;
constexpr size_t kMaxModelBytes = size_t{8} << 20;

bool IsSound(const Step& step, const Shape& shape, size_t index) {
  if (step.literal.size() > kMaxLiteral) return false;
  if (step.steady && (!HasSlot(step.form) || step.form == Form::kMoment)) return false;
  const auto digits_within = [&](size_t most) { return step.width >= 1 && step.width <= most; };
  switch (step.form) {
    case Form::kCopy:
      return step.argument == 0 ||
             (step.argument <= index && HasSlot(shape.steps[step.argument - 1].form));
    case Form::kTime:
      return step.width >= 1 && step.argument < 24 && step.argument % 8 + step.width <= 8;
    case Form::kFixed:
      return digits_within(kMaxDigits);
    case Form::kDecimal:
      return digits_within(8);
    case Form::kLowerHex:
    case Form::kUpperHex:
      return step.width <= kMaxHexDigits;
    case Form::kMoment:
      return step.pattern.size() <= kMaxLiteral &&
             (shape.delimiter < 14 || step.pattern.find(shape.delimiter) == std::string::npos);
    default:
      return step.form <= Form::kText;
  }
}

void CheckShape(const Shape& shape) {
  Require(shape.type.size() <= kMaxTypeBytes);
  Require(kDelimiters.find(shape.delimiter) != std::string_view::npos);
  Require(!shape.steps.empty() && shape.steps.size() <= kMaxSteps);
  const Step& last = shape.steps.back();
  Require(last.form == Form::kNothing && last.literal.ends_with(shape.delimiter));
  for (size_t i = 0; i < shape.steps.size(); ++i) Require(IsSound(shape.steps[i], shape, i));
}

void CheckSlot(const Slot& slot, size_t slots) {
  Require(slot.column < slots);
  Require(std::max({slot.echo, slot.guess.base, slot.guess.factor}) < SlotRegister(slots));
  Require(slot.guess.base != kGuessRegister && slot.guess.factor != kGuessRegister);
  Require(slot.guess.rises.size() <= kMaxKnots && slot.guess.spacing <= 52);
  Require(slot.bins.size() <= kMaxBins);
  uint32_t weight = 0;
  Way way = Way::kAbsolute;
  bool codes_anything = false;
  for (const Bin& bin : slot.bins) {
    Require(bin.way >= way && bin.way <= Way::kRecent && bin.bits <= 64 && bin.weight > 0);
    way = bin.way;
    weight += bin.weight;
    if (way == Way::kAbsolute) codes_anything = bin.bits == 64;
  }
  Require(weight == kStates && codes_anything);
}

}  // namespace

std::vector<uint16_t> CodingOrder(const Shape& shape) {
  std::vector<uint16_t> order;
  for (const bool steady : {true, false}) {
    for (size_t i = 0; i < shape.steps.size(); ++i) {
      if (HasSlot(shape.steps[i].form) && shape.steps[i].steady == steady) order.push_back(i);
    }
  }
  return order;
}

std::string SaveModel(const Model& model) {
  std::string bytes;
  AppendVarint(bytes, kFormatVersion);
  AppendCompressed(bytes, Serialize(model), model.codec);
  return bytes;
}

Model LoadModel(std::string_view bytes) {
  ByteReader in(bytes);
  if (const uint64_t version = in.Varint(); version != kFormatVersion) {
    throw Error(ErrorKind::kDamaged,
                "a pack model has format {}, and this program reads format {}; if a later "
                "cdrstore wrote the store, use that one",
                version, kFormatVersion);
  }
  Scratch scratch;
  auto model = Deserialize<Model>(ReadCompressed(in, kMaxModelBytes, scratch));
  Require(in.rest().empty());
  Require(model.codec >= PackCodec::kNone && model.codec <= PackCodec::kZstd);
  Require(model.shapes.size() <= kMaxShapes && model.words.size() <= kMaxWords);
  size_t slots = kHeadSlots;
  for (const Shape& shape : model.shapes) {
    CheckShape(shape);
    slots += CodingOrder(shape).size();
  }
  Require(slots == model.slots.size() && slots <= kMaxSlots);
  for (const Slot& slot : model.slots) CheckSlot(slot, slots);
  return model;
}

void FailDamaged() { throw Error(ErrorKind::kDamaged, "a pack or its model is damaged"); }

}  // namespace cdrstore::pack
