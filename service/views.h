#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/field_splitter.h"
#include "record/layout.h"

namespace cdrstore {

struct ColumnCode;

struct NamedField {
  std::string name;  // The layout's name for it, or its number.
  std::string value;
};

// Keeps the first three and last four characters of eleven or more, and nothing of fewer.
void AppendMasked(std::string& out, std::string_view value);

// What a column code shows of the records of one Splitting and type.
class View {
 public:
  struct MeasureField {
    std::string name;
    std::optional<size_t> position;  // Nothing if these records have no such field.
  };

  // A null `column` shows everything. Throws kForbidden if it has no mapping for these records.
  View(const Layout* layout, const ColumnCode* column, const Splitting& splitting,
       std::string_view type);

  // The shown fields, joined and quoted as in the record's file. Valid until the next call.
  std::string_view Line(std::string_view record);
  std::vector<NamedField> Fields(std::string_view record);

  bool has_layout() const { return layout_ != nullptr; }
  // The layout's measures that are shown unmasked, and enough fields of a record to read them.
  const std::vector<MeasureField>& measures() const { return measures_; }
  std::span<const std::string_view> SplitForMeasures(std::string_view record) {
    return Split(record, measured_fields_);
  }

 private:
  friend class Views;

  bool Map(const ColumnCode& column);
  bool Resolve(const std::vector<FieldRef>& fields, std::vector<size_t>& positions) const;
  std::span<const std::string_view> Split(std::string_view record, size_t fields);
  std::string_view MaskInPlace(std::string_view record);
  bool IsMasked(size_t position) const;
  bool IsClear(size_t position) const;
  template <typename Visit>
  void ForEachShown(std::string_view record, Visit visit);

  const Layout* layout_;
  const Splitting* splitting_;
  std::string type_;
  FieldSplitter splitter_;
  std::vector<size_t> picked_;  // Empty: all.
  std::vector<size_t> masked_;  // Ascending.
  size_t shown_fields_ = SIZE_MAX;
  size_t field_count_ = 0;  // Of the layout, if it has one and anything is hidden.
  std::vector<MeasureField> measures_;
  size_t measured_fields_ = 0;
  std::optional<std::vector<std::string>> names_;
  std::string mask_;
  std::string line_;
};

// The views of one column code, each made when it is first needed. For one thread.
class Views {
 public:
  // Both must outlive this, and so must each Splitting.
  Views(std::span<const Layout> layouts, const ColumnCode* column)
      : layouts_(layouts), column_(column) {}

  View& Of(const Splitting& splitting, std::string_view type);

 private:
  std::span<const Layout> layouts_;
  const ColumnCode* column_;
  std::map<std::pair<const Splitting*, std::string>, View> views_;
  std::array<View*, 32> recent_{};  // Saves the search for nearly every record.
};

}  // namespace cdrstore
