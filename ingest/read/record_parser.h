#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "ingest/read/file_format.h"
#include "ingest/read/record_times.h"
#include "ingest/read/reject_reasons.h"
#include "record/field_splitter.h"
#include "record/row.h"

namespace cdrstore {

// Finds the keys of one line of UTF-8, and checks that it is one whole record. For one thread; the
// format and the rules must outlive it.
class RecordParser {
 public:
  RecordParser(const FileFormat& format, const RecordRules& rules);

  // Fills in all but the row's load and returns nothing, or returns why the line is no record.
  // The keys are valid until the next call. Whether the time is acceptable is left to the caller.
  reject::Reason Parse(std::string_view line, Row& row);

  // Whether the line just parsed has fewer fields than the file's other records of its type.
  bool LooksCutOff(std::string_view line, std::string_view type);

  FieldSplitter& splitter() { return splitter_; }

 private:
  using Fields = std::span<const std::string_view>;

  reject::Reason CheckTerminator(std::string_view line);
  reject::Reason CheckCount(Fields fields, std::string_view type);
  reject::Reason ReadKeys(Fields fields, Row& row);
  bool HoldsSecondRecord(std::string_view line, std::string_view type);
  // Of a record whose first field is the first of `fields`.
  std::optional<WallTime> ReadTime(Fields fields);

  const FileFormat& format_;
  const RecordRules& rules_;
  FieldSplitter splitter_;
  RecordTimes times_;
  size_t key_span_;
  bool counts_fields_;
  static constexpr size_t kRememberedForms = 251;
  std::array<uint64_t, kRememberedForms> passed_forms_{};
};

}  // namespace cdrstore
