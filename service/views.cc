#include "service/views.h"

#include <algorithm>
#include <set>

#include "base/csv.h"
#include "base/error.h"
#include "config/serving_columns.h"
#include "record/subscriber.h"

namespace cdrstore {

void AppendMasked(std::string& out, std::string_view value) {
  constexpr size_t kHead = 3;
  constexpr size_t kTail = 4;
  constexpr std::string_view kStars = "****";
  value = TrimKey(value);  // Padding must not make a short value long enough to show its ends.
  if (value.empty()) return;
  const auto starts_character = [](char c) { return (c & 0xc0) != 0x80; };
  const size_t characters = std::ranges::count_if(value, starts_character);
  if (characters < kHead + kStars.size() + kTail) {
    out += kStars;
    return;
  }
  const auto offset = [&](size_t character) {
    size_t at = 0;
    while (!starts_character(value[at]) || character-- > 0) ++at;
    return at;
  };
  out.append(value, 0, offset(kHead)).append(kStars).append(value, offset(characters - kTail));
}

View::View(const Layout* layout, const ColumnCode* column, const Splitting& splitting,
           std::string_view type)
    : layout_(layout), splitting_(&splitting), type_(type), splitter_(splitting) {
  if (column != nullptr && !Map(*column)) {
    throw Error(ErrorKind::kForbidden,
                "column code {} has no mapping that fits a record of layout '{}'{} in this period",
                column->code, splitting.layout,
                column->shows_type && !type.empty() ? fmt::format(" and type '{}'", type) : "");
  }
  for (Measure& measure : MeasuresOf(layout, type)) {
    const auto position = ResolveField(measure.field, layout, splitting, type);
    if (position ? !IsClear(*position) : !picked_.empty()) continue;
    measures_.push_back({std::move(measure.name), position});
    if (position) measured_fields_ = std::max(measured_fields_, *position + 1);
  }
}

bool View::Map(const ColumnCode& column) {
  const auto mapping = std::ranges::find_if(column.mappings, [&](const ColumnMapping& candidate) {
    return candidate.layout == splitting_->layout &&
           (candidate.types.empty() || std::ranges::count(candidate.types, type_) > 0);
  });
  if (layout_ == nullptr || mapping == column.mappings.end() ||
      !Resolve(mapping->fields, picked_) || !Resolve(mapping->masked, masked_)) {
    return false;
  }
  std::ranges::sort(masked_);
  masked_.erase(std::unique(masked_.begin(), masked_.end()), masked_.end());
  if (!picked_.empty()) shown_fields_ = std::ranges::max(picked_) + 1;
  if (!picked_.empty() || !masked_.empty()) field_count_ = FieldCountOf(*layout_, type_);

  // A file's own header can put under a mask what the configuration took to be in the clear.
  const auto is_masked = [&](const FieldRef& field) {
    const auto position = ResolveField(field, layout_, *splitting_, type_);
    return position && IsMasked(*position);
  };
  return !(column.shows_type && is_masked(layout_->type)) &&
         std::ranges::none_of(layout_->time, is_masked);
}

bool View::Resolve(const std::vector<FieldRef>& fields, std::vector<size_t>& positions) const {
  for (const FieldRef& field : fields) {
    const auto position = ResolveField(field, layout_, *splitting_, type_);
    if (!position) return false;
    positions.push_back(*position);
  }
  return true;
}

// A record that was loaded before its layout had a field count may hold a stray delimiter, which
// would move a hidden value into a field that is shown.
std::span<const std::string_view> View::Split(std::string_view record, size_t fields) {
  if (field_count_ == 0) return splitter_.Split(record, fields);
  const auto all = splitter_.Split(record);
  if (all.size() > field_count_) {
    throw Error(ErrorKind::kForbidden,
                "a record in this period has more fields than the field_count of layout '{}', so "
                "this column code cannot tell which to hide",
                splitting_->layout);
  }
  return all;
}

bool View::IsMasked(size_t position) const {
  return std::ranges::find(masked_, position) != masked_.end();
}

bool View::IsClear(size_t position) const {
  return !IsMasked(position) && (picked_.empty() || std::ranges::count(picked_, position) > 0);
}

template <typename Visit>
void View::ForEachShown(std::string_view record, Visit visit) {
  const auto fields = Split(record, shown_fields_);
  const size_t count = picked_.empty() ? fields.size() : picked_.size();
  for (size_t i = 0; i < count; ++i) {
    const size_t position = picked_.empty() ? i : picked_[i];
    std::string_view value = position < fields.size() ? fields[position] : "";
    if (IsMasked(position)) {
      mask_.clear();
      AppendMasked(mask_, value);
      value = mask_;
    }
    visit(position, value);
  }
}

std::string_view View::Line(std::string_view record) {
  const std::string& delimiter = splitting_->delimiter;
  const std::string& quote = splitting_->quote;
  line_.clear();
  if (picked_.empty() && (quote.empty() || record.find(quote) == record.npos)) {
    return MaskInPlace(record);
  }
  ForEachShown(record, [&](size_t, std::string_view value) {
    if (!quote.empty() &&
        (value.find(delimiter) != value.npos || value.find(quote) != value.npos)) {
      AppendQuoted(line_, value, quote.front());
    } else {
      line_ += value;
    }
    for (const char byte : delimiter) line_ += byte;
  });
  if (picked_.empty() && !splitting_->terminator.empty()) return line_ += splitting_->terminator;
  return std::string_view(line_).substr(0, line_.size() - delimiter.size());
}

// Without quotes the fields are parts of the record, and what lies between masks is copied whole.
std::string_view View::MaskInPlace(std::string_view record) {
  const auto fields = Split(record, masked_.empty() ? 0 : masked_.back() + 1);
  size_t copied = 0;
  for (const size_t position : masked_) {
    if (position >= fields.size()) break;
    const size_t start = fields[position].data() - record.data();
    line_.append(record, copied, start - copied);
    AppendMasked(line_, fields[position]);
    copied = start + fields[position].size();
  }
  return line_.append(record, copied);
}

std::vector<NamedField> View::Fields(std::string_view record) {
  if (!names_) {
    names_ = FieldNames(layout_, *splitting_, type_);
    // A file's header may repeat a name, or use another field's number as one.
    std::set<std::string> taken;
    for (std::string& name : *names_) {
      if (IsDigits(name) || !taken.insert(name).second) name.clear();
    }
  }
  std::vector<NamedField> fields;
  fields.reserve(std::max(names_->size(), picked_.size()));
  ForEachShown(record, [&](size_t position, std::string_view value) {
    const bool named = position < names_->size() && !(*names_)[position].empty();
    fields.push_back(
        {named ? (*names_)[position] : std::to_string(position + 1), std::string(value)});
  });
  return fields;
}

View& Views::Of(const Splitting& splitting, std::string_view type) {
  size_t hash = 0;
  for (const unsigned char byte : type) hash = hash * 7 + byte;
  View*& recent = recent_[hash % recent_.size()];
  if (recent == nullptr || recent->splitting_ != &splitting || recent->type_ != type) {
    recent = &views_
                  .try_emplace({&splitting, std::string(type)},
                               FindLayout(layouts_, splitting.layout), column_, splitting, type)
                  .first->second;
  }
  return *recent;
}

}  // namespace cdrstore
