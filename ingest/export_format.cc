#include "ingest/export_format.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>

namespace cdrstore {
namespace {

constexpr std::string_view kExportMark = "#cdrstore-export-1\t";
constexpr std::string_view kExportTimeShape = "0000-00-00 00:00:00";

void AppendPercentEscaped(std::string& out, std::string_view text) {
  for (const char c : text) {
    if (c == '%' || static_cast<uint8_t>(c) < 0x20) {
      out += fmt::format("%{:02X}", static_cast<uint8_t>(c));
    } else {
      out += c;
    }
  }
}

bool AppendPercentUnescaped(std::string& out, std::string_view text) {
  for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%')) {
    if (at + 3 > text.size()) return false;
    uint8_t byte = 0;
    const char* end = text.data() + at + 3;
    if (std::from_chars(end - 2, end, byte, 16).ptr != end || (byte >= 0x20 && byte != '%')) {
      return false;
    }
    out.append(text.substr(0, at)) += static_cast<char>(byte);
    text.remove_prefix(at + 3);
  }
  out += text;
  return true;
}

// Takes a field and its tab off the front of `line`.
std::optional<std::string_view> TakeExportField(std::string_view& line) {
  const size_t tab = line.find('\t');
  if (tab == std::string_view::npos) return std::nullopt;
  const std::string_view field = line.substr(0, tab);
  line.remove_prefix(tab + 1);
  return field;
}

// As FormatTime, which would take a fifth of an export's time.
void AppendExportTime(std::string& out, WallTime time) {
  const CivilTime t = ToCivilTime(time);
  size_t end = out.append(kExportTimeShape).size();
  for (int field : {t.second, t.minute, t.hour, t.day, t.month, t.year}) {
    for (size_t at = end; field > 0; field /= 10) out[--at] = static_cast<char>('0' + field % 10);
    end -= 3;
  }
}

std::optional<WallTime> ParseExportTime(std::string_view text) {
  if (text.size() != kExportTimeShape.size()) return std::nullopt;
  char digits[14];
  size_t count = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (kExportTimeShape[i] == '0') {
      digits[count++] = text[i];
    } else if (text[i] != kExportTimeShape[i]) {
      return std::nullopt;
    }
  }
  return ParseCompactTime({digits, count});
}

}  // namespace

std::string FormatExportHeader(const Splitting& splitting) {
  std::string line(kExportMark);
  AppendPercentEscaped(line, splitting.layout);
  for (const auto* field : {&splitting.delimiter, &splitting.quote, &splitting.terminator}) {
    AppendPercentEscaped(line += '\t', *field);
  }
  for (const std::string& name : splitting.header) AppendPercentEscaped(line += '\t', name);
  return line;
}

std::optional<Splitting> ParseExportHeader(std::string_view line) {
  if (!line.starts_with(kExportMark)) return std::nullopt;
  const std::string text = std::string(line.substr(kExportMark.size())) + '\t';
  std::string_view rest = text;
  std::vector<std::string> fields;
  while (const auto field = TakeExportField(rest)) {
    if (!AppendPercentUnescaped(fields.emplace_back(), *field)) return std::nullopt;
  }
  if (fields.size() < 4 || fields[1].empty()) return std::nullopt;
  return Splitting{fields[0], fields[1], fields[2], fields[3], {fields.begin() + 4, fields.end()}};
}

void AppendExportLine(std::string& out, const Row& row) {
  AppendPercentEscaped(out, row.subscriber);
  AppendExportTime(out += '\t', row.time);
  AppendPercentEscaped(out += '\t', row.type);
  ((out += '\t') += row.text) += '\n';
}

std::optional<Row> ParseExportLine(std::string_view line, std::string& scratch) {
  const auto subscriber = TakeExportField(line);
  const auto written_time = TakeExportField(line);
  const auto type = TakeExportField(line);
  if (!type) return std::nullopt;
  const auto time = ParseExportTime(*written_time);
  scratch.clear();
  if (!time || !AppendPercentUnescaped(scratch, *subscriber)) return std::nullopt;
  const size_t split = scratch.size();
  if (!AppendPercentUnescaped(scratch, *type)) return std::nullopt;
  const std::string_view keys = scratch;
  if (split == 0 || split > kMaxSubscriberBytes || keys.size() - split > kMaxTypeBytes ||
      keys.find('\0') != std::string_view::npos || line.empty() || line.size() > kMaxRecordBytes) {
    return std::nullopt;
  }
  return Row{keys.substr(0, split), *time, keys.substr(split), line};
}

}  // namespace cdrstore
