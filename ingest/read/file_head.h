#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/read/file_format.h"

namespace cdrstore {

// Completes `format`, of which the layout (perhaps none) and the encoding are set, from the first
// lines of a file. Returns how many of them come before the records: titles, the header and a row
// of column types. Throws kFailed, naming the cause, if the file is not of its layout.
size_t ReadHead(std::string_view lines, const RecordRules& rules, FileFormat& format);

// Whether these cells name the subscriber and time columns as the file's header does.
bool NamesKeyColumns(std::span<const std::string_view> cells, const FileFormat& format);

}  // namespace cdrstore
