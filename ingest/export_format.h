#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "record/row.h"
#include "record/splitting.h"

// The lines that `export` writes and `load` reads back whatever the layouts are. Fields are divided
// by tabs; in all but the record, control characters and % are written as %XX.
//
//   #cdrstore-export-1  LAYOUT  DELIMITER  QUOTE  TERMINATOR  [COLUMN NAME...]
//   SUBSCRIBER  YYYY-MM-DD hh:mm:ss  TYPE  RECORD
namespace cdrstore {

// Without a line end.
std::string FormatExportHeader(const Splitting& splitting);
// Nothing unless `line` is the first line of an export.
std::optional<Splitting> ParseExportHeader(std::string_view line);

// With its line end.
void AppendExportLine(std::string& out, const Row& row);
// Nothing if the line is malformed or past the limits of a row. The row has no load, and points
// into `line` and `scratch`.
std::optional<Row> ParseExportLine(std::string_view line, std::string& scratch);

}  // namespace cdrstore
