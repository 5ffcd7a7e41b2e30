#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "service/views.h"

namespace cdrstore {

// Sorts rows of named fields into a column for each name. The last row may bring a new name, so the
// rows wait in a private temporary file until they are read back.
class FieldColumns {
 public:
  FieldColumns();

  void Add(std::vector<NamedField> fields);

  // These are for after the last Add.
  const std::vector<std::string>& names() const { return names_; }
  bool IsBlank(size_t column) const { return !filled_[column]; }
  void ForEachRow(const std::function<void(std::vector<std::string>)>& visit);
  // For a spreadsheet: a byte order mark, the names, and the rows. Nothing if there are none.
  void WriteCsv(const std::function<void(std::string_view)>& write);

 private:
  size_t ColumnOf(const std::string& name);

  std::unique_ptr<FILE, int (*)(FILE*)> spool_;
  uint64_t rows_ = 0;
  std::vector<std::string> names_;
  std::vector<bool> filled_;
  std::unordered_map<std::string, size_t> columns_;
};

}  // namespace cdrstore
