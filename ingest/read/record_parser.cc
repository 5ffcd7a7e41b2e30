#include "ingest/read/record_parser.h"

#include <algorithm>

#include "base/text.h"
#include "ingest/read/glued_records.h"
#include "record/byte_block.h"
#include "record/subscriber.h"

namespace cdrstore {
namespace {

bool CountsFields(const FileFormat& format) {
  const auto& types = format.layout->types;
  return format.layout->shape.field_count > 0 || !format.splitting.header.empty() ||
         !format.usual_counts.empty() ||
         std::any_of(types.begin(), types.end(),
                     [](const auto& type) { return type.second.field_count > 0; });
}

// 1.39E+10 or 13900000412.0, as a spreadsheet writes a number that was never one.
bool IsDecimalNumber(std::string_view text) {
  const size_t point = std::min(text.find_first_of(".,E"), text.size());
  if (!IsDigits(text.substr(0, point)) || point == text.size()) return false;
  const std::string_view rest = text.substr(point);
  const size_t exponent = std::min(rest.find("E+"), rest.find("e+"));
  if (exponent != std::string_view::npos) return IsDigits(rest.substr(exponent + 2));
  return rest == ".0" || rest == ".00" || rest == ",0" || rest == ",00";
}

// 13,900,000,412. With points it may also be an IP address, which some feeds use as a subscriber.
bool HasThousandsSeparators(std::string_view text) {
  const size_t first = text.find_first_not_of("0123456789");
  if (first == 0 || first > 3 || text.size() < 9 || (text.size() - first) % 4 != 0) return false;
  const char separator = text[first];
  bool may_be_address = separator == '.' && text.size() - first == 12;
  for (size_t at = first; at < text.size(); at += 4) {
    const std::string_view group = text.substr(at + 1, 3);
    if (text[at] != separator || !IsDigits(group)) return false;
    may_be_address = may_be_address && group <= "255";
  }
  return std::string_view(",.' ").find(separator) != std::string_view::npos && !may_be_address;
}

reject::Reason CheckSubscriber(std::string_view subscriber) {
  if (subscriber.size() <= kMaxSubscriberBytes && IsDigits(subscriber)) return {};
  if (subscriber.empty()) return reject::kNoSubscriber;
  if (!IsValidSubscriber(subscriber)) return reject::kBadSubscriber;
  if (subscriber.find('"') != std::string_view::npos || subscriber.front() == '\'') {
    return reject::kQuotedKey;
  }
  return IsDecimalNumber(subscriber) || HasThousandsSeparators(subscriber)
             ? reject::kMangledSubscriber
             : reject::Reason();
}

}  // namespace

RecordParser::RecordParser(const FileFormat& format, const RecordRules& rules)
    : format_(format),
      rules_(rules),
      splitter_(format.splitting),
      times_(*format.layout, rules.zone),
      key_span_(format.keys.Span()),
      counts_fields_(CountsFields(format)) {}

reject::Reason RecordParser::Parse(std::string_view line, Row& row) {
  if (!format_.splitting.terminator.empty()) {
    if (const auto reason = CheckTerminator(line); !reason.empty()) return reason;
  }
  const Fields fields = splitter_.Split(line, counts_fields_ ? SIZE_MAX : key_span_);
  if (fields.size() < key_span_) {
    if (splitter_.quoting() == FieldSplitter::Quoting::kStray) return reject::kStrayQuote;
    if (splitter_.quoting() == FieldSplitter::Quoting::kUnclosed) return reject::kUnclosedQuote;
    return reject::kTooFewFields;
  }
  row.text = line;
  row.type = format_.keys.type ? TrimKey(fields[*format_.keys.type]) : std::string_view();
  if (counts_fields_) {
    if (const auto reason = CheckCount(fields, row.type); !reason.empty()) return reason;
  }
  if (const auto reason = ReadKeys(fields, row); !reason.empty()) return reason;
  return HoldsSecondRecord(line, row.type) ? reject::kGlued : reject::Reason();
}

// The search is slow, so it is made once for each type and number of delimiters that passes it.
bool RecordParser::HoldsSecondRecord(std::string_view line, std::string_view type) {
  if (!format_.splitting.header.empty()) return false;
  uint64_t form = CountByte(line, format_.splitting.delimiter.front()) + 1;
  for (const char c : type) form = form * 65599 + static_cast<unsigned char>(c);
  uint64_t& passed = passed_forms_[form % kRememberedForms];
  if (passed == form) return false;
  if (FieldCountOf(*format_.layout, type) == 0) {
    // This gives the same fields as before, so the keys stay valid.
    const Fields fields = splitter_.Split(line);
    for (size_t start = key_span_ - 1; start + key_span_ <= fields.size(); ++start) {
      if (start > 0 && ReadTime(fields.subspan(start)) &&
          ResemblesRecordStart(fields, start, format_.keys))
        return true;
    }
  }
  passed = form;
  return false;
}

reject::Reason RecordParser::ReadKeys(Fields fields, Row& row) {
  const auto time = ReadTime(fields);
  if (!time) {
    if (!format_.layout->time_format.empty()) return reject::kTimeNotInFormat;
    return TimeParser::NeedsFormat(fields[format_.keys.time]) ? reject::kTimeNeedsFormat
                                                              : reject::kBadTime;
  }
  row.time = *time;
  if (row.type.size() > kMaxTypeBytes || HasControlCharacter(row.type)) return reject::kBadType;
  if (row.type.starts_with('"')) return reject::kQuotedKey;
  row.subscriber = NormalizeSubscriber(fields[format_.keys.subscriber], rules_.country_code);
  return CheckSubscriber(row.subscriber);
}

std::optional<WallTime> RecordParser::ReadTime(Fields fields) {
  const KeyColumns& keys = format_.keys;
  if (fields.size() < key_span_) return std::nullopt;
  return keys.clock ? times_.Read(fields[keys.time], fields[*keys.clock])
                    : times_.Read(fields[keys.time]);
}

// The terminator may also be part of a text. It is taken for the end of a record if another
// record's time follows at the right distance.
reject::Reason RecordParser::CheckTerminator(std::string_view line) {
  const std::string& terminator = format_.splitting.terminator;
  line = Trim(line);
  if (!line.ends_with(terminator)) return reject::kNoTerminator;
  const size_t end = line.size() - terminator.size();
  for (size_t at = line.find(terminator); at < end; at = line.find(terminator, at + 1)) {
    // A line of many terminators must not cost the square of its length.
    constexpr size_t kReach = 1024;
    const Fields rest = splitter_.Split(line.substr(at + terminator.size(), kReach), key_span_ + 1);
    const auto starts_record = [&](Fields fields) {
      return ReadTime(fields) && !TrimKey(fields[format_.keys.subscriber]).empty();
    };
    if (starts_record(rest)) return reject::kGlued;
    if (!rest.empty() && rest.front().empty() && starts_record(rest.subspan(1))) {
      return reject::kGlued;
    }
  }
  return {};
}

reject::Reason RecordParser::CheckCount(Fields fields, std::string_view type) {
  if (const size_t count = FieldCountOf(*format_.layout, type); count > 0) {
    if (fields.size() == count) return {};
    return fields.size() < count ? reject::kTooFewFields : reject::kTooManyFields;
  }
  if (const size_t columns = format_.splitting.header.size(); columns > 0) {
    // One delimiter may close the line.
    const bool closed = fields.size() == columns + 1 && TrimKey(fields.back()).empty();
    return fields.size() <= columns || closed ? reject::Reason() : reject::kTooManyFields;
  }
  // Glued records share a field, or have a delimiter between them.
  for (const size_t first : format_.usual_counts) {
    for (const size_t second : format_.usual_counts) {
      const bool adds_up = fields.size() == first + second - 1 || fields.size() == first + second;
      if (adds_up && ReadTime(fields.last(second))) return reject::kGlued;
    }
  }
  return {};
}

bool RecordParser::LooksCutOff(std::string_view line, std::string_view type) {
  if (!format_.splitting.terminator.empty()) return false;
  const auto usual = format_.usual_count_by_type.find(type);
  const size_t expected =
      usual != format_.usual_count_by_type.end() ? usual->second : format_.splitting.header.size();
  // This gives the same fields as before, so the keys stay valid.
  return splitter_.Split(line).size() < expected;
}

}  // namespace cdrstore
