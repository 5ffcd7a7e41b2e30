#pragma once

#include <string>
#include <vector>

#include "tools/cli/output.h"

namespace cdrstore {

// Prints rows in aligned columns, by display width, with control characters spelled out. It holds
// a bounded number of rows, so a column may widen further down a long table.
class Table {
 public:
  enum class Align { kLeft, kRight };
  struct Column {
    std::string heading;
    Align align = Align::kLeft;
  };

  Table(Output& output, std::vector<Column> columns);

  // Cells beyond the columns are printed without a heading.
  void Add(std::vector<std::string> cells);
  // Prints the rows still held. Call it at the end.
  void Flush();

 private:
  Output& output_;
  std::vector<Column> columns_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace cdrstore
