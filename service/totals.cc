#include "service/totals.h"

#include <fmt/core.h>

#include "config/config.h"
#include "service/views.h"

namespace cdrstore {

MeasureTotal& Total::Measure(std::string_view name) {
  for (MeasureTotal& measure : measures) {
    if (measure.name == name) return measure;
  }
  return measures.emplace_back(MeasureTotal{.name = std::string(name)});
}

void Total::Merge(const Total& other) {
  count += other.count;
  unknown_layout += other.unknown_layout;
  for (const MeasureTotal& theirs : other.measures) {
    MeasureTotal& ours = Measure(theirs.name);
    ours.sum.Add(theirs.sum);
    ours.not_a_number += theirs.not_a_number;
  }
}

Measurer::Measurer(const Config& config, const ColumnCode* column)
    : views_(std::make_unique<Views>(config.ingest.layouts, column)) {}

Measurer::~Measurer() = default;

void Measurer::Add(const Row& row, const Splitting& splitting, Total& total) {
  View& view = views_->Of(splitting, row.type);
  ++total.count;
  if (!view.has_layout()) ++total.unknown_layout;
  const auto fields = view.SplitForMeasures(row.text);
  for (const auto& [name, position] : view.measures()) {
    MeasureTotal& measure = total.Measure(name);
    if (!position || *position >= fields.size() || !measure.sum.Add(fields[*position])) {
      ++measure.not_a_number;
    }
  }
}

std::string FormatTotalsLine(std::string_view type, const Total& total) {
  std::string line;
  for (const char byte : type) line += byte == '|' ? "\\x7c" : std::string(1, byte);
  line += fmt::format("|{}", total.count);
  for (const MeasureTotal& measure : total.measures) {
    line += fmt::format("|{}={}", measure.name, measure.sum.ToString());
    if (measure.not_a_number > 0) {
      line += fmt::format("|{}.not_a_number={}", measure.name, measure.not_a_number);
    }
  }
  if (total.unknown_layout > 0) line += fmt::format("|unknown_layout={}", total.unknown_layout);
  return line;
}

TotalsLine ParseTotalsLine(std::string_view line) {
  FieldSplitter splitter(Splitting{});
  TotalsLine parsed;
  size_t index = 0;
  for (const std::string_view part : splitter.Split(line)) {
    const size_t equals = part.rfind('=');
    if (index == 0) parsed.type = part;
    if (index == 1) parsed.count = part;
    if (index++ > 1) parsed.values.emplace_back(part.substr(0, equals), part.substr(equals + 1));
  }
  return parsed;
}

}  // namespace cdrstore
