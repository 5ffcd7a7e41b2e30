#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "record/row.h"
#include "record/splitting.h"
#include "service/decimal.h"

namespace cdrstore {

struct Config;
struct ColumnCode;
class Views;

struct MeasureTotal {
  std::string name;
  Decimal sum;
  uint64_t not_a_number = 0;  // Records where it is blank, missing or other text. Report them.
};

// The records of one group, such as a type or a day.
struct Total {
  uint64_t count = 0;
  std::vector<MeasureTotal> measures;  // In the order first met.
  // Records whose layout is no longer configured, so that their measures are unknown. Report them.
  uint64_t unknown_layout = 0;

  void Merge(const Total& other);
  // Adds the measure if it is new.
  MeasureTotal& Measure(std::string_view name);
};

// Adds records to totals by the measures of their layouts. Use one for each thread.
class Measurer {
 public:
  // Both must outlive this. With a column code, only what it shows unmasked is summed, and a record
  // that it has no mapping for throws kForbidden.
  explicit Measurer(const Config& config, const ColumnCode* column = nullptr);
  ~Measurer();

  // `splitting` is what the snapshot's LoadTable finds for the row's load.
  void Add(const Row& row, const Splitting& splitting, Total& total);

 private:
  std::unique_ptr<Views> views_;
};

// A line of a SUMM reply: type|count|name=total|..., and name.not_a_number=N or unknown_layout=N
// where there are such records.
std::string FormatTotalsLine(std::string_view type, const Total& total);

struct TotalsLine {
  std::string type;
  std::string count;
  std::vector<std::pair<std::string, std::string>> values;
};
TotalsLine ParseTotalsLine(std::string_view line);

}  // namespace cdrstore
