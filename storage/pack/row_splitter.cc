#include "storage/pack/row_splitter.h"

#include <utility>

#include "base/bytes.h"

namespace cdrstore::pack {

RowSplitter::RowSplitter(const Codebook& book)
    : book_(book), matcher_(book), places_(book.histories) {}

void RowSplitter::StartSubscriber(std::string_view subscriber) {
  context_.Start(book_, subscriber);
  matcher_.StartSubscriber(subscriber);
  new_words_.clear();
  shapes_seen_.reset();
  first_row_ = true;
}

uint64_t RowSplitter::Classify(const Row& row, uint64_t gap) {
  if (!std::exchange(first_row_, false) && gap == 0 && row.text == matcher_.line() &&
      row.type == (shape_ != nullptr ? shape_->type : raw_type_)) {
    return kRepeatKind;
  }
  shape_ = matcher_.Match(row, context_.clock);
  if (shape_ != nullptr) {
    const bool first_of_shape = !shapes_seen_[shape_->index];
    shapes_seen_[shape_->index] = true;
    if (!matcher_.patches().empty()) return ShapeKind(shape_->index, Change::kPatched);
    return ShapeKind(shape_->index,
                     matcher_.steady() || first_of_shape ? Change::kUsual : Change::kSteady);
  }
  raw_type_ = row.type;
  AppendString(text_, row.type);
  AppendString(text_, row.text);
  return kRawKind;
}

// A word that neither the model nor this subscriber has had gets the next number.
uint64_t RowSplitter::NumberWord(std::string_view word) {
  if (word.empty()) return kAbsent;
  const uint64_t hash = Fingerprint(word);
  if (const auto number = book_.FindWord(word, hash)) return *number;
  uint32_t& place = word_places_[hash % word_places_.size()];
  if (place >= new_words_.size() ||
      std::string_view(text_).substr(new_words_[place].offset, new_words_[place].size) != word) {
    AppendString(text_, word);
    place = new_words_.size();
    new_words_.push_back({text_.size() - word.size(), word.size()});
  }
  return book_.words.size() + place;
}

void RowSplitter::SpellPatches() {
  AppendVarint(text_, matcher_.patches().size());
  size_t next_field = 0;
  for (const Patch& patch : matcher_.patches()) {
    AppendVarint(text_, patch.field - next_field);
    next_field = patch.field + 1;
    AppendString(text_, patch.text);
  }
}

}  // namespace cdrstore::pack
