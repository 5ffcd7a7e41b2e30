#include "storage/pack/codebook.h"

#include <map>

#include "record/row.h"

namespace cdrstore::pack {

namespace {

void AddStep(const Step& step, ShapeCode& shape) {
  StepCode code{.index = static_cast<uint16_t>(shape.steps.size()), .step = step};
  code.lively = step.form == Form::kCopy
                    ? step.argument > 0 && shape.steps[step.argument - 1].lively
                    : step.form != Form::kNothing && !step.steady;
  for (size_t i = 0; i < step.literal.size(); ++i) {
    code.literal[i] = step.literal[i];
    if (step.literal[i] == shape.delimiter) shape.field_ends.push_back({code.index, i});
  }

  shape.steps.push_back(std::move(code));
}

}  // namespace

Codebook::Codebook(const Model& model) : codec(model.codec), epoch(model.epoch) {
  AddSlots(model);
  AddShapes(model);
  AddWords(model);
}

void Codebook::AddSlots(const Model& model) {
  std::map<uint16_t, uint16_t> history_of_column;
  slots.reserve(model.slots.size());
  for (const Slot& slot : model.slots) {
    const auto index = static_cast<uint16_t>(slots.size());
    SlotCode& code = slots.emplace_back();
    code.index = index;
    code.own = SlotRegister(index);
    code.column = ColumnRegister(slot.column);
    code.echo = slot.echo;
    code.base = slot.guess.base;
    code.factor = slot.guess.factor;
    code.curve = Curve(slot.guess);
    // Training runs a model before it has bins.
    if (!slot.bins.empty()) code.table = BinTable(slot);
    if (slot.history) {
      code.history = history_of_column.emplace(slot.column, history_of_column.size()).first->second;
    }
  }
  histories = history_of_column.size();
}

void Codebook::AddShapes(const Model& model) {
  size_t next_slot = kHeadSlots;
  for (const Shape& shape : model.shapes) {
    ShapeCode code{shapes.size(), shape.type, shape.delimiter};
    for (const Step& step : shape.steps) AddStep(step, code);
    code.steps.back().lively = true;
    const size_t first_slot = next_slot;
    size_t steady = 0;
    for (const uint16_t index : CodingOrder(shape)) {
      SlotCode& slot = slots[next_slot++];
      slot.step = index;
      slot.word = shape.steps[index].form == Form::kText;
      code.steps[index].slot = &slot;
      steady += shape.steps[index].steady;
    }
    code.slots = std::span(slots).subspan(first_slot, next_slot - first_slot);

    code.lively_slots = code.slots.subspan(steady);
    for (const StepCode& step : code.steps) {
      if (step.lively) code.lively_steps.push_back(step);
    }
    shapes.push_back(std::move(code));
  }
}

void Codebook::AddWords(const Model& model) {
  size_t size = 0;
  for (const std::string& word : model.words) size += word.size();
  char* at = word_bytes_.Reserve(size);
  word_table_.resize(std::bit_ceil(4 * model.words.size() + 1));
  const size_t mask = word_table_.size() - 1;
  for (const std::string& word : model.words) {
    words.emplace_back(at, word.size());
    at += word.copy(at, word.size());
    size_t place = Fingerprint(word) & mask;
    while (word_table_[place] != 0) place = (place + 1) & mask;
    word_table_[place] = words.size();
  }
}

std::optional<uint64_t> Codebook::FindWord(std::string_view word, uint64_t hash) const {
  const size_t mask = word_table_.size() - 1;
  for (size_t place = hash & mask; word_table_[place] != 0; place = (place + 1) & mask) {
    if (words[word_table_[place] - 1] == word) return word_table_[place] - 1;
  }
  return std::nullopt;
}

}  // namespace cdrstore::pack
