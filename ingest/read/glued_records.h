#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ingest/read/file_format.h"

namespace cdrstore {

// Whether the fields from `start` on resemble the line's own beginning so closely that, if they
// also hold a time where a record does, they are a second record. That is what a line looks like
// when its first record lost its end. A number and a time alone prove nothing: most calls have a
// peer and an end.
bool ResemblesRecordStart(std::span<const std::string_view> fields, size_t start,
                          const KeyColumns& keys);

}  // namespace cdrstore
