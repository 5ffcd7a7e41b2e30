#include "base/csv.h"

#include <csv.h>

namespace cdrstore {
namespace {

bool NeedsApostrophe(std::string_view cell) {
  constexpr size_t kExactDigits = 15;
  const size_t start = cell.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  cell.remove_prefix(start);
  if (cell.find_first_not_of("0123456789") == std::string_view::npos) {
    return cell.size() > kExactDigits || (cell.size() > 1 && cell.front() == '0');
  }
  if (cell.front() == '-') {
    return cell.find_first_not_of("0123456789.", 1) != std::string_view::npos;
  }
  // Spreadsheets in Chinese and Japanese take the full-width signs too.
  for (const std::string_view sign : {"=", "+", "@", "＝", "＋", "－", "＠"}) {
    if (cell.starts_with(sign)) return true;
  }
  return false;
}

void AppendCell(std::string& out, std::string_view cell) {
  // Some spreadsheets split at semicolons and tabs.
  if (cell.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
    out += cell;
  } else {
    AppendQuoted(out, cell, '"');
  }
}

}  // namespace

void AppendQuoted(std::string& out, std::string_view text, char quote) {
  const size_t start = out.size();
  out.resize(start + 2 * text.size() + 2);
  out.resize(start + csv_write2(&out[start], out.size() - start, text.data(), text.size(), quote));
}

void AppendCsvRow(std::string& out, std::span<const std::string> cells) {
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) out += ',';
    AppendCell(out, NeedsApostrophe(cell) ? "'" + cell : cell);
  }
  out += "\r\n";
}

}  // namespace cdrstore
