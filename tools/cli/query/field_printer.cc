#include "tools/cli/query/field_printer.h"

#include <cstdio>
#include <unordered_map>

#include "base/csv.h"
#include "base/serial.h"
#include "base/text.h"
#include "base/utf8.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

// An array with one object a line.
class JsonPrinter final : public FieldPrinter {
 public:
  explicit JsonPrinter(Output& output) : output_(output) {}

  void Add(std::vector<NamedField> fields) override {
    line_ = std::exchange(first_, false) ? "[\n{" : ",\n{";
    for (const NamedField& field : fields) {
      if (&field != fields.data()) line_ += ',';
      AppendText(field.name);
      line_ += ':';
      AppendText(field.value);
    }
    output_.Write(line_ += '}');
  }

  void Finish() override { output_.Write(first_ ? "[]\n" : "\n]\n"); }

 private:
  void AppendText(const std::string& text) {
    AppendJsonString(line_, output_.is_terminal() ? Printable(text) : text);
  }

  Output& output_;
  std::string line_;
  bool first_ = true;
};

// A table or CSV, with a column for each name. The last row may bring a new name, so the rows wait
// in a private file without a name until the headings are known.
class ColumnPrinter final : public FieldPrinter {
 public:
  ColumnPrinter(Output& output, bool csv) : output_(output), csv_(csv) {
    if (!spool_) throw SystemError("cannot create", "a temporary file");
  }

  void Add(std::vector<NamedField> fields) override {
    std::vector<std::string> cells(names_.size());
    size_t column = 0;
    for (NamedField& field : fields) {
      if (column >= names_.size() || names_[column] != field.name) column = ColumnOf(field.name);
      cells.resize(names_.size());
      if (!field.value.empty()) filled_[column] = true;
      cells[column++] = output_.is_terminal() ? Printable(field.value) : std::move(field.value);
    }
    const std::string bytes = Serialize(cells);
    const size_t size = bytes.size();
    Require(std::fwrite(&size, sizeof size, 1, spool_.get()) == 1 &&
            std::fwrite(bytes.data(), size, 1, spool_.get()) == 1);
    ++rows_;
  }

  void Finish() override {
    Require(std::fseek(spool_.get(), 0, SEEK_SET) == 0);
    if (rows_ > 0) csv_ ? PrintCsv() : PrintTable();
  }

 private:
  static void Require(bool succeeded) {
    if (!succeeded) throw SystemError("cannot use", "a temporary file");
  }

  size_t ColumnOf(const std::string& name) {
    const auto [entry, added] = columns_.try_emplace(name, names_.size());
    if (added) {
      names_.push_back(name);
      filled_.push_back(false);
    }
    return entry->second;
  }

  std::vector<std::string> NextRow() {
    size_t size = 0;
    Require(std::fread(&size, sizeof size, 1, spool_.get()) == 1);
    std::string bytes(size, '\0');
    Require(std::fread(bytes.data(), size, 1, spool_.get()) == 1);
    auto cells = Deserialize<std::vector<std::string>>(bytes);
    cells.resize(names_.size());
    return cells;
  }

  void PrintCsv() {
    std::string line(output_.is_terminal() ? "" : kCsvByteOrderMark);
    for (std::string& name : names_) name = Printable(name);
    AppendCsvRow(line, names_);
    for (uint64_t row = 0; row < rows_; ++row) {
      AppendCsvRow(line, NextRow());
      output_.Write(line);
      line.clear();
    }
  }

  // Records are wide, so columns that are blank throughout are left out.
  void PrintTable() {
    std::vector<Table::Column> columns;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (filled_[i]) columns.push_back({names_[i]});
    }
    Table table(output_, std::move(columns));
    for (uint64_t row = 0; row < rows_; ++row) {
      std::vector<std::string> cells = NextRow();
      std::vector<std::string> shown;
      for (size_t i = 0; i < cells.size(); ++i) {
        if (filled_[i]) shown.push_back(std::move(cells[i]));
      }
      table.Add(std::move(shown));
    }
    table.Flush();
  }

  Output& output_;
  const bool csv_;
  const std::unique_ptr<FILE, int (*)(FILE*)> spool_{std::tmpfile(), std::fclose};
  uint64_t rows_ = 0;
  std::vector<std::string> names_;
  std::vector<bool> filled_;
  std::unordered_map<std::string, size_t> columns_;
};

}  // namespace

Option FieldFormatOption() {
  return {"--format", "FORMAT", "table, raw, csv or json (default: table on a terminal, else raw)"};
}

FieldFormat ReadFieldFormat(const Invocation& invocation) {
  const std::string name =
      invocation.arguments.Text("--format", invocation.out.is_terminal() ? "table" : "raw");
  if (name == "table") return FieldFormat::kTable;
  if (name == "raw") return FieldFormat::kRaw;
  if (name == "csv") return FieldFormat::kCsv;
  if (name == "json") return FieldFormat::kJson;
  throw Error(ErrorKind::kInvalid, "--format is table, raw, csv or json, not '{}'", Legible(name));
}

std::unique_ptr<FieldPrinter> FieldPrinter::Make(FieldFormat format, Output& output) {
  if (format == FieldFormat::kJson) return std::make_unique<JsonPrinter>(output);
  return std::make_unique<ColumnPrinter>(output, format == FieldFormat::kCsv);
}

void PrintRawLine(Output& output, std::string_view line) {
  output.Write(output.is_terminal() ? Legible(line) : line);
  output.Write("\n");
}

}  // namespace cdrstore
