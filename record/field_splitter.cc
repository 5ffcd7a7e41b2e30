#include "record/field_splitter.h"

#include <csv.h>

#include <algorithm>

#include "record/byte_block.h"

namespace cdrstore {

class FieldSplitter::QuotedReader {
 public:
  QuotedReader(char delimiter, char quote) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, delimiter);
    csv_set_quote(&parser_, quote);
  }
  QuotedReader(const QuotedReader&) = delete;
  QuotedReader& operator=(const QuotedReader&) = delete;
  ~QuotedReader() { csv_free(&parser_); }

  // `fields` must have room for one more than the bytes of `record`.
  Quoting Read(std::string_view record, std::string_view* fields, size_t& count) {
    if (values_.size() < record.size()) values_.resize(record.size());
    next_value_ = values_.data();
    next_field_ = fields;
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    Quoting quoting = Quoting::kSound;
    if (csv_parse(&parser_, record.data(), record.size(), Keep, nullptr, this) != record.size()) {
      quoting = Quoting::kStray;
    } else if (csv_fini(&parser_, Keep, nullptr, this) != 0) {
      quoting = Quoting::kUnclosed;
    }
    if (quoting == Quoting::kSound) {
      count = next_field_ - fields;
    } else {
      // Only a lenient finish readies the parser for the next record.
      csv_set_opts(&parser_, 0);
      csv_fini(&parser_, nullptr, nullptr, nullptr);
    }
    return quoting;
  }

 private:
  static void Keep(void* value, size_t size, void* reader) {
    auto& self = *static_cast<QuotedReader*>(reader);
    *self.next_field_++ = {self.next_value_, size};
    self.next_value_ = std::copy_n(static_cast<const char*>(value), size, self.next_value_);
  }

  csv_parser parser_{};
  std::string values_;
  char* next_value_ = nullptr;
  std::string_view* next_field_ = nullptr;
};

FieldSplitter::FieldSplitter(const Splitting& splitting)
    : delimiter_(splitting.delimiter), quote_(splitting.quote), terminator_(splitting.terminator) {
  if (!quote_.empty()) quoted_ = std::make_unique<QuotedReader>(delimiter_[0], quote_[0]);
}

FieldSplitter::FieldSplitter(FieldSplitter&&) noexcept = default;
FieldSplitter& FieldSplitter::operator=(FieldSplitter&&) noexcept = default;
FieldSplitter::~FieldSplitter() = default;

std::string_view FieldSplitter::WithoutTerminator(std::string_view record) const {
  const size_t end = record.find_last_not_of(" \t") + 1;
  if (terminator_.empty() || !record.substr(0, end).ends_with(terminator_)) return record;
  record = record.substr(0, end - terminator_.size());
  if (record.ends_with(delimiter_)) record.remove_suffix(delimiter_.size());
  return record;
}

std::span<const std::string_view> FieldSplitter::Split(std::string_view record, size_t limit) {
  if (limit == 0) return {};
  record = WithoutTerminator(record);
  if (fields_.size() <= record.size()) fields_.resize(record.size() + 1);
  std::string_view* const fields = fields_.data();
  size_t count = 0;
  quoting_ = Quoting::kSound;
  if (quoted_ && record.find(quote_[0]) != std::string_view::npos) {
    quoting_ = quoted_->Read(record, fields, count);
    return {fields, std::min(count, limit)};
  }
  size_t start = 0;
  const size_t width = delimiter_.size();
  ForEachByte(record, delimiter_[0], [&](size_t at) {
    if (width > 1 && (at < start || !record.substr(at).starts_with(delimiter_))) return true;
    fields[count++] = {record.data() + start, at - start};
    start = at + width;
    return count < limit;
  });
  if (count < limit) fields[count++] = record.substr(start);
  return {fields, count};
}

}  // namespace cdrstore
