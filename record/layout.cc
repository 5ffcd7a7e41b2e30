#include "record/layout.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"
#include "record/subscriber.h"

namespace cdrstore {
namespace {

std::string FoldName(std::string_view name) {
  std::string folded;
  for (const char c : TrimKey(name)) {
    if (c != ' ' && c != '_' && c != '-') folded += c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  }
  return folded;
}

std::optional<size_t> PositionOf(const std::vector<std::string>& names, std::string_view name) {
  if (name.empty()) return std::nullopt;
  auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    found = std::find_if(names.begin(), names.end(),
                         [&](const std::string& other) { return SameFieldName(name, other); });
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

const RecordShape* ShapeOf(const Layout& layout, std::string_view type) {
  const auto found = layout.types.find(type);
  return found == layout.types.end() ? nullptr : &found->second;
}

// The names of `over` take the place of those in `names`, and no name stays twice.
void Overlay(std::vector<std::string>& names, const std::vector<std::string>& over) {
  for (std::string& name : names) {
    if (PositionOf(over, name)) name.clear();
  }
  names.resize(std::max(names.size(), over.size()));
  for (size_t i = 0; i < over.size(); ++i) {
    if (!over[i].empty()) names[i] = over[i];
  }
}

std::vector<std::string> ConfiguredNames(const Layout* layout, std::string_view type) {
  if (layout == nullptr) return {};
  std::vector<std::string> names = layout->shape.fields;
  if (const RecordShape* shape = ShapeOf(*layout, type)) Overlay(names, shape->fields);
  return names;
}

bool MatchesPattern(const std::string& pattern, std::string_view path) {
  if (pattern.find('/') == std::string::npos) path = path.substr(path.rfind('/') + 1);
  const auto matches = [&](const std::string& glob) {
    return fnmatch(glob.c_str(), std::string(path).c_str(), FNM_CASEFOLD) == 0;
  };
  return matches(pattern) || matches(pattern + ".gz") || matches(pattern + ".zst") ||
         matches(pattern + ".zip");
}

}  // namespace

FieldRef FieldRef::Parse(std::string_view text) {
  if (const auto number = ParseInteger<size_t>(text)) return {.number = *number};
  return {.name = std::string(text)};
}

std::string FieldRef::ToString() const { return number > 0 ? std::to_string(number) : name; }

const Layout& BossLayout() {
  static const Layout boss{
      .name = "boss",
      .terminator = "$",
      .subscriber = {6},
      .time = {{7}, {8}},
      .type = {1},
      .shape = {.fields = {"type", "", "", "", "", "subscriber", "date", "time"}}};
  return boss;
}

const Layout* FindLayout(std::span<const Layout> layouts, std::string_view name) {
  for (const Layout& layout : layouts) {
    if (layout.name == name) return &layout;
  }
  return name == BossLayout().name ? &BossLayout() : nullptr;
}

const Layout* MatchLayout(std::span<const Layout> layouts, std::string_view file_name) {
  for (const Layout& layout : layouts) {
    for (const std::string& pattern : layout.files) {
      if (MatchesPattern(pattern, file_name)) return &layout;
    }
  }
  return nullptr;
}

bool SameFieldName(std::string_view left, std::string_view right) {
  return FoldName(left) == FoldName(right);
}

std::optional<size_t> ResolveField(const FieldRef& field, const Layout* layout,
                                   const Splitting& splitting, std::string_view type) {
  if (field.empty()) return std::nullopt;
  if (field.number > 0 && splitting.header.empty()) return field.number - 1;
  const std::vector<std::string> names = ConfiguredNames(layout, type);
  if (field.number > 0) {
    if (field.number > names.size()) return field.number - 1;
    return PositionOf(splitting.header, names[field.number - 1]).value_or(field.number - 1);
  }
  if (const auto column = PositionOf(splitting.header, field.name)) return column;
  // A header that has moved any of the layout's names says that their positions no longer hold.
  for (size_t i = 0; i < names.size(); ++i) {
    if (PositionOf(splitting.header, names[i]).value_or(i) != i) return std::nullopt;
  }
  return PositionOf(names, field.name);
}

std::vector<std::string> FieldNames(const Layout* layout, const Splitting& splitting,
                                    std::string_view type) {
  return splitting.header.empty() ? ConfiguredNames(layout, type) : splitting.header;
}

size_t FieldCountOf(const Layout& layout, std::string_view type) {
  const auto shape = layout.types.find(type);
  const bool own_count = shape != layout.types.end() && shape->second.field_count > 0;
  return (own_count ? shape->second : layout.shape).field_count;
}

std::vector<Measure> MeasuresOf(const Layout* layout, std::string_view type) {
  if (layout == nullptr) return {};
  std::vector<Measure> measures = layout->shape.measures;
  const RecordShape* shape = ShapeOf(*layout, type);
  if (shape == nullptr) return measures;
  for (const Measure& own : shape->measures) {
    const auto same = std::find_if(measures.begin(), measures.end(),
                                   [&](const Measure& other) { return other.name == own.name; });
    (same == measures.end() ? measures.emplace_back() : *same) = own;
  }
  return measures;
}

}  // namespace cdrstore
