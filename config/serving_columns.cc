#include "config/serving_columns.h"

#include <fmt/core.h>

#include <algorithm>

namespace cdrstore {
namespace {

// What can be known of a mapping's fields without the header of any file.
class KnownFields {
 public:
  KnownFields(const Layout& layout, const ColumnMapping& mapping)
      : layout_(layout), types_(mapping.types) {
    if (!types_.empty()) return;
    types_.emplace_back();
    for (const auto& [type, shape] : layout.types) types_.push_back(type);
  }

  bool Exists(const FieldRef& field) const {
    return layout_.header || std::ranges::any_of(types_, [&](const std::string& type) {
             return ResolveField(field, &layout_, {}, type).has_value();
           });
  }

  // Where keys are found by name, files may order their columns freely, and a bare number would
  // mask one column of this file and another of the next.
  bool MayMove(const FieldRef& field) const {
    if (!layout_.header || layout_.subscriber.name.empty() || field.number == 0) return false;
    return std::ranges::none_of(types_, [&](const std::string& type) {
      const std::vector<std::string> names = FieldNames(&layout_, {}, type);
      return field.number <= names.size() && !names[field.number - 1].empty();
    });
  }

  bool IsAmong(const FieldRef& field, const std::vector<FieldRef>& others) const {
    return std::ranges::any_of(others, [&](const FieldRef& other) { return Same(field, other); });
  }

 private:
  bool Same(const FieldRef& left, const FieldRef& right) const {
    if (!left.name.empty() && SameFieldName(left.name, right.name)) return true;
    return std::ranges::any_of(types_, [&](const std::string& type) {
      const auto position = ResolveField(left, &layout_, {}, type);
      return position && position == ResolveField(right, &layout_, {}, type);
    });
  }

  const Layout& layout_;
  std::vector<std::string> types_;
};

std::vector<FieldRef> ReadColumnFields(Section& section, std::string_view key) {
  std::vector<std::string> texts;
  section.Read(key, texts);
  std::vector<FieldRef> fields;
  for (const std::string& text : texts) {
    fields.push_back(FieldRef::Parse(text));
    if (fields.back().empty()) section.Problem(key, "fields go by name, or count from 1");
  }
  return fields;
}

ColumnMapping ReadColumnMapping(Section& section) {
  ColumnMapping mapping;
  section.Read("layout", mapping.layout);
  section.Read("types", mapping.types);
  if (section.Has("types") && mapping.types.empty()) {
    section.Problem("types", "names no type; leave the key out to map all types");
  }
  mapping.fields = ReadColumnFields(section, "fields");
  if (mapping.fields.empty()) section.Problem("fields", "expected a list of fields, or `all`");
  if (mapping.fields.size() == 1 && mapping.fields[0].name == "all") mapping.fields.clear();
  mapping.masked = ReadColumnFields(section, "mask");
  return mapping;
}

// Returns whether the mapping shows the record type.
bool CheckColumnMapping(Section& section, const ColumnMapping& mapping, const Layout& layout) {
  const KnownFields known(layout, mapping);
  const auto is_picked = [&](const FieldRef& field) {
    return mapping.fields.empty() || known.IsAmong(field, mapping.fields);
  };
  const auto require = [&](bool holds, const char* key, const FieldRef& field, const char* fault) {
    if (!holds) section.Problem(key, fmt::format("field {} {}", field.ToString(), fault));
  };
  const auto require_known = [&](const char* key, const FieldRef& field) {
    require(known.Exists(field), key, field, "is not a name in the layout");
    require(!known.MayMove(field), key, field,
            "must go by name, as the files of this layout may order their columns freely");
  };
  for (const FieldRef& field : mapping.fields) require_known("fields", field);
  for (const FieldRef& field : mapping.masked) {
    require_known("mask", field);
    require(is_picked(field), "mask", field, "is not among `fields`");
    require(!known.IsAmong(field, layout.time), "mask", field,
            "is the record's time, which `from` and `to` would give away");
  }
  return layout.type.empty() ||
         (is_picked(layout.type) && !known.IsAmong(layout.type, mapping.masked));
}

ColumnCode ReadColumnCode(Section& codes, const std::string& code,
                          std::span<const Layout> layouts) {
  const auto fits = [](char c) { return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); };
  if (code.size() != 2 || !std::ranges::all_of(code, fits) || code == "DC") {
    codes.Problem(code, "a column code is two capital letters or digits, other than DC");
  }
  std::vector<Section> sections =
      codes.IsMapping(code) ? std::vector{codes.Child(code)} : codes.Children(code);
  if (sections.empty()) codes.Problem(code, "expected at least one mapping with `fields`");
  ColumnCode column{.code = code};
  for (Section& section : sections) {
    const ColumnMapping& mapping = column.mappings.emplace_back(ReadColumnMapping(section));
    if (const Layout* layout = FindLayout(layouts, mapping.layout)) {
      column.shows_type &= CheckColumnMapping(section, mapping, *layout);
    } else {
      section.Problem("layout", fmt::format("no layout is named '{}'", mapping.layout));
    }
  }
  return column;
}

}  // namespace

std::vector<ColumnCode> ReadColumnCodes(Section codes, std::span<const Layout> layouts) {
  std::vector<ColumnCode> columns;
  for (const std::string& code : codes.Keys()) {
    columns.push_back(ReadColumnCode(codes, code, layouts));
  }
  return columns;
}

}  // namespace cdrstore
