#include "service/field_columns.h"

#include "base/csv.h"
#include "base/serial.h"

namespace cdrstore {
namespace {

void RequireSpool(bool works) {
  if (!works) throw SystemError("cannot use", "a temporary file");
}

}  // namespace

FieldColumns::FieldColumns() : spool_(std::tmpfile(), std::fclose) {
  RequireSpool(spool_ != nullptr);
}

void FieldColumns::Add(std::vector<NamedField> fields) {
  std::vector<std::string> cells(names_.size());
  size_t column = 0;
  for (NamedField& field : fields) {
    if (column >= names_.size() || names_[column] != field.name) column = ColumnOf(field.name);
    cells.resize(names_.size());
    if (!field.value.empty()) filled_[column] = true;
    cells[column++] = std::move(field.value);
  }
  const std::string bytes = Serialize(cells);
  const size_t size = bytes.size();
  RequireSpool(std::fwrite(&size, sizeof size, 1, spool_.get()) == 1 &&
               std::fwrite(bytes.data(), size, 1, spool_.get()) == 1);
  ++rows_;
}

size_t FieldColumns::ColumnOf(const std::string& name) {
  const auto [entry, added] = columns_.try_emplace(name, names_.size());
  if (added) {
    names_.push_back(name);
    filled_.push_back(false);
  }
  return entry->second;
}

void FieldColumns::ForEachRow(const std::function<void(std::vector<std::string>)>& visit) {
  RequireSpool(std::fseek(spool_.get(), 0, SEEK_SET) == 0);
  std::string bytes;
  for (uint64_t row = 0; row < rows_; ++row) {
    size_t size = 0;
    RequireSpool(std::fread(&size, sizeof size, 1, spool_.get()) == 1);
    bytes.resize(size);
    RequireSpool(std::fread(bytes.data(), size, 1, spool_.get()) == 1);
    auto cells = Deserialize<std::vector<std::string>>(bytes);
    cells.resize(names_.size());
    visit(std::move(cells));
  }
}

void FieldColumns::WriteCsv(const std::function<void(std::string_view)>& write) {
  std::string text(kCsvByteOrderMark);
  AppendCsvRow(text, names_);
  ForEachRow([&](const std::vector<std::string>& cells) {
    AppendCsvRow(text, cells);
    write(text);
    text.clear();
  });
}

}  // namespace cdrstore
