#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cdrstore {

// Lets a spreadsheet read the file as UTF-8. Write it once, first.
inline constexpr std::string_view kCsvByteOrderMark = "\xef\xbb\xbf";

// Appends one row and its line end. What a spreadsheet would run as a formula, or would spoil as a
// number (leading zeros, a plus sign, more than 15 digits), gets an apostrophe in front.
void AppendCsvRow(std::string& out, std::span<const std::string> cells);

// Appends `text` between two `quote`s, with those inside it doubled.
void AppendQuoted(std::string& out, std::string_view text, char quote);

}  // namespace cdrstore
