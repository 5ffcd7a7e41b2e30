#include "config/layout_settings.h"

#include <re2/re2.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "record/row.h"
#include "record/subscriber.h"
#include "record/time_parser.h"

namespace cdrstore {
namespace {

constexpr size_t kMostFields = 10000;

FieldRef ToFieldRef(Section& section, std::string_view key, const std::string& text) {
  FieldRef field = FieldRef::Parse(text);
  if (field.empty() || field.number > kMostFields || text.starts_with('-')) {
    section.Problem(key, "expected a field's name, or its number counted from 1");
    return {1};
  }
  return field;
}

void ReadFieldRef(Section& section, std::string_view key, FieldRef& field) {
  std::string text;
  section.Read(key, text);
  if (section.Has(key)) field = ToFieldRef(section, key, text);
}

// A list of names in order, or a mapping from names to numbers.
void ReadFieldNames(Section& section, std::vector<std::string>& names) {
  if (!section.IsMapping("fields")) {
    section.Read("fields", names);
    return;
  }
  Section numbers = section.Child("fields");
  for (const std::string& name : numbers.Keys()) {
    size_t number = 1;
    numbers.Read(name, number, 1, kMostFields);
    std::replace(names.begin(), names.end(), name, std::string());
    names.resize(std::max(names.size(), number));
    names[number - 1] = name;
  }
}

void ReadShape(Section& section, RecordShape& shape) {
  ReadFieldNames(section, shape.fields);
  section.Read("field_count", shape.field_count, 0, kMostFields);
  Section measures = section.Child("measures");
  for (const std::string& name : measures.Keys()) {
    if (name.find_first_of("|=") != std::string::npos || HasControlCharacter(name)) {
      measures.Problem(name, "a measure's name cannot hold | or =");
    }
    std::string field;
    measures.Read(name, field);
    shape.measures.push_back({name, ToFieldRef(measures, name, field)});
  }
}

// Returns the names of the pattern's groups.
std::map<std::string, int> ReadPattern(Section& section, std::string_view key, std::string& text) {
  section.Read(key, text);
  const RE2 pattern(text, RE2::Quiet);
  if (!pattern.ok()) section.Problem(key, "not a regular expression: " + pattern.error());
  return pattern.NamedCapturingGroups();
}

void ReadSequence(Section section, SequenceRule& rule) {
  if (!ReadPattern(section, "pattern", rule.pattern).contains("number") &&
      !section.Keys().empty()) {
    section.Problem("pattern", R"(needs a group for the number, such as (?P<number>\d+))");
  }
  constexpr int64_t kLargest = 999999999999999;
  section.Read("first", rule.first, 0, kLargest);
  section.Read("last", rule.last, static_cast<int64_t>(rule.first) + 1, kLargest);
}

void ReadSyntax(Section& section, Layout& layout) {
  section.Read("encoding", layout.encoding);
  UErrorCode status = U_ZERO_ERROR;
  ucnv_close(ucnv_open(layout.encoding.c_str(), &status));
  if (U_FAILURE(status) != 0 || layout.encoding.empty()) {
    section.Problem("encoding", "not an encoding such as utf-8, gbk, gb18030 or utf-16le");
  }
  section.Read("delimiter", layout.delimiter);
  if (layout.delimiter == "\\t" || layout.delimiter == "tab") layout.delimiter = "\t";
  if (layout.delimiter.empty() || layout.delimiter.find_first_of("\r\n") != std::string::npos) {
    section.Problem("delimiter", "expected one or more characters, and no line end");
  }
  section.Read("quote", layout.quote);
  if (layout.quote == "none") layout.quote.clear();
  if (!layout.quote.empty() && (layout.quote.size() > 1 || layout.delimiter.size() > 1 ||
                                layout.quote == layout.delimiter)) {
    section.Problem("quote", "quote and delimiter must be two different ASCII characters");
  }
  section.Read("terminator", layout.terminator);
  if (layout.terminator == "none") layout.terminator.clear();
  section.Read("header", layout.header);
  ReadPattern(section, "trailer", layout.trailer);
  ReadPattern(section, "ignore", layout.ignore);
}

void ReadTimeKeys(Section& section, Layout& layout) {
  std::vector<std::string> fields;
  section.Read("time", fields);
  for (const std::string& field : fields) layout.time.push_back(ToFieldRef(section, "time", field));
  if (layout.time.empty() || layout.time.size() > 2) {
    section.Problem("time", "expected one field, or two for date and time");
  }
  section.Read("time_format", layout.time_format);
  const std::string& format = layout.time_format;
  if (!format.empty() && format != "epoch" && format != "epoch_ms" &&
      !RE2::PartialMatch(format, "%(E4)?[YyFDsc]")) {
    section.Problem("time_format", "expected epoch, epoch_ms or a format such as %d/%m/%Y %H:%M");
  }
  section.Read("time_zone", layout.time_zone);
  try {
    TimeParser("UTC", "", layout.time_zone);
  } catch (const Error& error) {
    section.Problem("time_zone", error.what());
  }
}

// Without a header, a name can only come from the layout itself.
void CheckNamesAreKnown(Section& section, const Layout& layout) {
  if (layout.header) return;
  const auto check = [&](std::string_view key, const FieldRef& field, bool in_any_type) {
    bool known = field.name.empty() || ResolveField(field, &layout, {}, "");
    for (const auto& [type, shape] : layout.types) {
      known = known || (in_any_type && ResolveField(field, &layout, {}, type));
    }
    if (known) return;
    section.Problem(key, "no field is named '" + field.name +
                             "'; give its number, list it under `fields`, or set `header: true`");
  };
  check("subscriber", layout.subscriber, false);
  check("type", layout.type, false);
  for (const FieldRef& field : layout.time) check("time", field, false);
  for (const Measure& measure : layout.shape.measures) check("measures", measure.field, true);
  for (const auto& [type, shape] : layout.types) {
    for (const Measure& measure : shape.measures) check("types", measure.field, true);
  }
}

Layout ReadLayout(Section& section) {
  Layout layout = section.Has("subscriber") || section.Has("time") ? Layout() : BossLayout();
  layout.name.clear();
  section.Read("name", layout.name);
  if (layout.name.empty()) section.Problem("name", "a layout needs a name");
  section.Read("files", layout.files);
  section.Read("ready_suffix", layout.ready_suffix);
  section.ReadChoice("same_name", layout.same_name,
                     {{"add", SameName::kAdd}, {"replace", SameName::kReplace}});
  ReadSequence(section.Child("sequence"), layout.sequence);
  ReadSyntax(section, layout);
  ReadFieldRef(section, "subscriber", layout.subscriber);
  if (layout.subscriber.empty()) section.Problem("subscriber", "say which field holds it");
  ReadTimeKeys(section, layout);
  ReadFieldRef(section, "type", layout.type);
  ReadShape(section, layout.shape);
  Section types = section.Child("types");
  for (const std::string& type : types.Keys()) {
    if (type.size() > kMaxTypeBytes) types.Problem(type, "a record type has at most 16 bytes");
    Section shape = types.Child(type);
    ReadShape(shape, layout.types[type]);
  }
  CheckNamesAreKnown(section, layout);
  return layout;
}

}  // namespace

std::vector<Layout> ReadLayouts(Section& root) {
  std::vector<Layout> layouts;
  std::set<std::string> names;
  for (Section& section : root.Children("layouts")) {
    layouts.push_back(ReadLayout(section));
    if (!names.insert(layouts.back().name).second) {
      section.Problem("name", "another layout has this name");
    }
  }
  return layouts;
}

}  // namespace cdrstore
