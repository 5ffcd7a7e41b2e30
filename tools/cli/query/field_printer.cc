#include "tools/cli/query/field_printer.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "service/field_columns.h"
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

class CsvPrinter final : public FieldPrinter {
 public:
  explicit CsvPrinter(Output& output) : output_(output) {}

  void Add(std::vector<NamedField> fields) override {
    if (output_.is_terminal()) {
      for (NamedField& field : fields) field = {Printable(field.name), Printable(field.value)};
    }
    columns_.Add(std::move(fields));
  }

  void Finish() override {
    columns_.WriteCsv([&](std::string_view text) { output_.Write(text); });
  }

 private:
  Output& output_;
  FieldColumns columns_;
};

// Records are wide, so columns that are blank throughout are left out.
class TablePrinter final : public FieldPrinter {
 public:
  explicit TablePrinter(Output& output) : output_(output) {}

  void Add(std::vector<NamedField> fields) override { columns_.Add(std::move(fields)); }

  void Finish() override {
    Table table(output_, {});
    const auto add = [&](std::vector<std::string> cells) {
      std::vector<std::string> shown;
      for (size_t i = 0; i < cells.size(); ++i) {
        if (!columns_.IsBlank(i)) shown.push_back(std::move(cells[i]));
      }
      table.Add(std::move(shown));
    };
    if (!columns_.names().empty()) add(columns_.names());
    columns_.ForEachRow(add);
    table.Flush();
  }

 private:
  Output& output_;
  FieldColumns columns_;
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
  if (format == FieldFormat::kCsv) return std::make_unique<CsvPrinter>(output);
  return std::make_unique<TablePrinter>(output);
}

void PrintRawLine(Output& output, std::string_view line) {
  output.Write(output.is_terminal() ? Legible(line) : line);
  output.Write("\n");
}

}  // namespace cdrstore
