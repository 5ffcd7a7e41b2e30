#pragma once

#include "config/section.h"
#include "record/layout.h"

namespace cdrstore {

// What a column code shows of the records of one layout.
struct ColumnMapping {
  std::string layout = "boss";
  std::vector<std::string> types;  // Empty: any type.
  std::vector<FieldRef> fields;    // Empty: all of them.
  std::vector<FieldRef> masked;
};

struct ColumnCode {
  std::string code;
  std::vector<ColumnMapping> mappings;  // The first that fits a record applies.
  // Whether every mapping shows the record type unmasked. If not, no filter or total may tell it.
  bool shows_type = true;
};

std::vector<ColumnCode> ReadColumnCodes(Section codes, std::span<const Layout> layouts);

}  // namespace cdrstore
