#include "tools/cli/table.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/text.h"

namespace cdrstore {
namespace {

constexpr size_t kMostHeldRows = 1000;

size_t DisplayWidth(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  const auto unicode = icu::UnicodeString::fromUTF8(text);
  size_t width = 0;
  for (int32_t i = 0; i < unicode.length(); i = unicode.moveIndex32(i, 1)) {
    const UChar32 character = unicode.char32At(i);
    if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) continue;
    const int32_t kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace

Table::Table(Output& output, std::vector<Column> columns)
    : output_(output), columns_(std::move(columns)) {
  std::vector<std::string> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) headings.push_back(column.heading);
  if (!headings.empty()) Add(std::move(headings));
}

void Table::Add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = Printable(cells[i]);
    widths_[i] = std::max(widths_[i], DisplayWidth(cells[i]));
  }
  rows_.push_back(std::move(cells));
  if (rows_.size() >= kMostHeldRows) Flush();
}

void Table::Flush() {
  std::string line;
  for (const std::vector<std::string>& cells : rows_) {
    line.clear();
    for (size_t i = 0; i < cells.size(); ++i) {
      const size_t padding = widths_[i] - DisplayWidth(cells[i]);
      const bool right = i < columns_.size() && columns_[i].align == Align::kRight;
      line.append(right ? padding : 0, ' ').append(cells[i]).append(right ? 2 : padding + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    output_.Write(line += '\n');
  }
  rows_.clear();
}

}  // namespace cdrstore
