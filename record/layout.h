#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/splitting.h"

namespace cdrstore {

// A field as the configuration gives it: by number or by name.
struct FieldRef {
  size_t number = 0;  // From 1; 0 if given by name.
  std::string name;

  // Digits are a number, and anything else is a name.
  static FieldRef Parse(std::string_view text);
  std::string ToString() const;
  bool empty() const { return number == 0 && name.empty(); }
};

// A field that totals add up.
struct Measure {
  std::string name;
  FieldRef field;
};

// What is known of the fields of all records of a layout, or of those of one type.
struct RecordShape {
  std::vector<std::string> fields;  // Names by position; empty where a field has none.
  size_t field_count = 0;           // 0: any.
  std::vector<Measure> measures;
};

// Where a file's name holds its place in a numbered stream of files.
struct SequenceRule {
  std::string pattern;  // With the groups `number` and, optionally, `stream`. Empty: no rule.
  uint64_t first = 1;
  uint64_t last = 0;  // After it comes `first` again. 0: all nines.
};

enum class SameName { kAdd, kReplace };

// How one kind of file is read.
struct Layout {
  std::string name;
  std::vector<std::string> files = {"*"};
  std::string ready_suffix;  // If set, a dropped file waits for its marker.
  SameName same_name = SameName::kAdd;
  SequenceRule sequence;

  std::string encoding = "utf-8";
  std::string delimiter = "|";
  std::string quote;
  std::string terminator;
  bool header = false;
  std::string trailer;  // A pattern for the last line; its group, if any, is the record count.
  std::string ignore;   // A pattern for lines that are not records.

  FieldRef subscriber;
  std::vector<FieldRef> time;  // One field, or date and time.
  std::string time_format;
  std::string time_zone;  // Of times without an offset. Empty: the store's.
  FieldRef type;          // May be empty.

  RecordShape shape;
  std::map<std::string, RecordShape, std::less<>> types;
};

const Layout& BossLayout();

// The layout of that name, with `boss` always known; null if the configuration no longer has it.
const Layout* FindLayout(std::span<const Layout> layouts, std::string_view name);

// The first layout with a pattern that matches `file_name`, a path below the drop directory; or
// null. A pattern without a slash sees only the last part. Letter case and a final .gz, .zst or
// .zip do not matter.
const Layout* MatchLayout(std::span<const Layout> layouts, std::string_view file_name);

// Whether two column names are the same but for letter case, blanks, '_' and '-'.
bool SameFieldName(std::string_view left, std::string_view right);

// In the functions below `layout` may be null. They allocate and search, so keep their results
// for each (Splitting, type) rather than call them for each record.

// The position, from 0, of a field in records of `type` that were split by `splitting`; nothing
// if they have no field of that name. The file's own header comes before the layout's names, and
// a numbered field that the layout also names follows that name to its column.
std::optional<size_t> ResolveField(const FieldRef& field, const Layout* layout,
                                   const Splitting& splitting, std::string_view type);

// Names by position, empty where a field has none. Records may have more fields than this.
std::vector<std::string> FieldNames(const Layout* layout, const Splitting& splitting,
                                    std::string_view type);

// How many fields a record of that type must have; 0 if any.
size_t FieldCountOf(const Layout& layout, std::string_view type);

// The layout's measures, with those of the type added or put in their place.
std::vector<Measure> MeasuresOf(const Layout* layout, std::string_view type);

}  // namespace cdrstore
