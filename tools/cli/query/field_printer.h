#pragma once

#include <memory>
#include <vector>

#include "service/views.h"
#include "tools/cli/command.h"

namespace cdrstore {

enum class FieldFormat { kTable, kRaw, kCsv, kJson };

Option FieldFormatOption();
// Without --format: a table on a terminal, and otherwise raw.
FieldFormat ReadFieldFormat(const Invocation& invocation);

// Prints rows of named fields, which may differ from row to row, in bounded memory.
class FieldPrinter {
 public:
  // `format` is not kRaw.
  static std::unique_ptr<FieldPrinter> Make(FieldFormat format, Output& output);
  virtual ~FieldPrinter() = default;

  virtual void Add(std::vector<NamedField> fields) = 0;
  // Only after the last row of a complete answer.
  virtual void Finish() = 0;
};

// As it is, except that on a terminal its control characters are spelled out.
void PrintRawLine(Output& output, std::string_view line);

}  // namespace cdrstore
