#include "storage/pack/codebook.h"

#include <map>

#include "record/row.h"

namespace cdrstore::pack {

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
    for (const Step& step : shape.steps) {
      const size_t index = code.steps.size();
      StepCode& step_code = code.steps.emplace_back();
      step_code.step = step;
      for (size_t i = 0; i < step.literal.size(); ++i) {
        step_code.literal[i] = step.literal[i];
        step_code.literal_mask[i] = '\xff';
        if (step.literal[i] == shape.delimiter) code.field_ends.push_back({index, i});
      }
      if (!HasSlot(step.form)) continue;
      step_code.slot = &slots[next_slot++];
      code.slot_steps.push_back(index);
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
