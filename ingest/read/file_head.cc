#include "ingest/read/file_head.h"

#include <strings.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "ingest/export_format.h"
#include "ingest/read/line_decoder.h"
#include "ingest/read/record_parser.h"
#include "record/subscriber.h"

namespace cdrstore {
namespace {

constexpr size_t kHeadLines = 100;

// The first lines as UTF-8, with an empty one in place of any that is not text.
struct Head {
  Head(std::string_view bytes, const std::string& encoding, size_t most_lines) {
    LineDecoder decoder(encoding);
    std::string storage;
    for (size_t filled = 0; !bytes.empty() && filled < most_lines; storage.clear()) {
      std::string_view line = TakeLine(bytes);
      const reject::Reason reason = decoder.Decode(line, storage);
      if (fault.empty()) fault = reason;
      if (!reason.empty()) unreadable = std::min(unreadable, lines.size());
      lines.emplace_back(reason.empty() ? line : "");
      filled += line.empty() ? 0 : 1;
    }
  }

  std::vector<std::string> lines;
  reject::Reason fault;          // Of the first line that is not text,
  size_t unreadable = SIZE_MAX;  // and its place.
};

// The format with each delimiter that people save files with, its own first.
std::vector<FileFormat> Candidates(const FileFormat& format) {
  std::vector<FileFormat> candidates{format};
  for (const char* delimiter : {",", ";", "\t", "|"}) {
    if (delimiter == format.splitting.delimiter) continue;
    candidates.emplace_back(format).splitting.delimiter = delimiter;
  }
  return candidates;
}

// The place of the first line that is a record, or the number of lines.
size_t FirstRecord(const Head& head, const FileFormat& format, const RecordRules& rules) {
  RecordParser parser(format, rules);
  const auto is_record = [&](const std::string& line) {
    Row row;
    return parser.Parse(line, row).empty();
  };
  return std::find_if(head.lines.begin(), head.lines.end(), is_record) - head.lines.begin();
}

bool LooksLikeName(std::string_view cell) {
  const auto digits =
      std::count_if(cell.begin(), cell.end(), [](char c) { return c >= '0' && c <= '9'; });
  return !cell.empty() && digits < 4;
}

// Makes `line` the format's header if it names the keys.
bool TryHeader(std::string_view line, FileFormat& format) {
  Splitting splitting = format.splitting;
  FieldSplitter splitter(splitting);
  if (line.starts_with('#')) line.remove_prefix(1);
  for (const auto cell : splitter.Split(line)) splitting.header.emplace_back(TrimKey(cell));
  const std::vector<std::string>& cells = splitting.header;
  const auto keys = KeyColumns::Find(*format.layout, splitting);
  if (!keys || cells.size() < keys->Span()) return false;
  const auto names = [&](const FieldRef& field, size_t column) {
    return field.name.empty() ? LooksLikeName(cells[column])
                              : SameFieldName(field.name, cells[column]);
  };
  const Layout& layout = *format.layout;
  if (!names(layout.subscriber, keys->subscriber) || !names(layout.time.front(), keys->time)) {
    return false;
  }
  format.splitting = std::move(splitting);
  format.keys = *keys;
  return true;
}

// A column's type as SQL tools print it, or a rule of dashes.
bool IsColumnType(std::string_view cell) {
  cell = TrimKey(cell);
  const auto starts = [&](std::string_view word) {
    return cell.size() >= word.size() && strncasecmp(cell.data(), word.data(), word.size()) == 0;
  };
  static constexpr std::string_view kWords[] = {"varchar", "nvarchar", "char",   "nchar",    "text",
                                                "string",  "int",      "bigint", "smallint", "uint",
                                                "long",    "num",      "dec",    "date",     "time",
                                                "float",   "double",   "--",     "=="};
  return std::any_of(std::begin(kWords), std::end(kWords), starts);
}

// The place after the header at `place`, and after a row of types below it.
size_t SkipColumnTypes(const Head& head, size_t place, const FileFormat& format) {
  size_t next = place + 1;
  while (next < head.lines.size() && head.lines[next].empty()) ++next;
  if (next >= std::min(head.lines.size(), head.unreadable)) return place + 1;
  FieldSplitter splitter(format.splitting);
  const auto cells = splitter.Split(head.lines[next]);
  const bool types = cells.size() >= format.keys.Span() &&
                     IsColumnType(cells[format.keys.subscriber]) &&
                     IsColumnType(cells[format.keys.time]);
  const bool rule = head.lines[next].find_first_not_of("-=+| ") == std::string::npos;
  return types || rule ? next + 1 : place + 1;
}

// Looks above line `end`. Of several lines that might be the header, such as a title with
// delimiters in it, the first with the most names is.
std::optional<size_t> FindHeader(const Head& head, size_t end, FileFormat& format) {
  std::optional<size_t> best;
  size_t most_names = 0;
  const std::vector<FileFormat> candidates = Candidates(format);
  for (size_t place = 0; place < end; ++place) {
    for (FileFormat candidate : candidates) {
      if (!TryHeader(head.lines[place], candidate)) continue;
      const std::vector<std::string>& cells = candidate.splitting.header;
      const auto names =
          static_cast<size_t>(std::count_if(cells.begin(), cells.end(), LooksLikeName));
      if (names <= most_names) continue;
      most_names = names;
      best = place;
      format = std::move(candidate);
    }
    const Layout& layout = *format.layout;
    if (best && !(layout.subscriber.name.empty() && layout.time.front().name.empty())) break;
  }
  if (!best) return std::nullopt;
  return SkipColumnTypes(head, *best, format);
}

// Where the records start if keys are read by position, with any of the delimiters.
size_t FirstPositionalRecord(const Head& head, const FileFormat& format, const RecordRules& rules) {
  size_t first = head.lines.size();
  for (const FileFormat& candidate : Candidates(format)) {
    first = std::min(first, FirstRecord(head, candidate, rules));
  }
  return first;
}

void RefuseOtherDelimiter(const Head& head, const FileFormat& format, const RecordRules& rules) {
  for (const FileFormat& candidate : Candidates(format)) {
    if (FirstRecord(head, candidate, rules) == head.lines.size()) continue;
    const auto spell = [](const std::string& text) {
      return text == "\t" ? "tab" : Printable(text);
    };
    throw Error(ErrorKind::kFailed,
                "its separator seems to be '{}', but layout {} has the delimiter '{}'",
                spell(candidate.splitting.delimiter), format.layout->name,
                spell(format.splitting.delimiter));
  }
}

[[noreturn]] void RefuseMissingHeader(const Head& head, const Layout& layout) {
  std::string columns = layout.subscriber.ToString();
  for (const FieldRef& field : layout.time) columns += ", " + field.ToString();
  if (!layout.type.empty()) columns += ", " + layout.type.ToString();
  throw Error(ErrorKind::kFailed,
              "no header in its first {} lines has the columns of layout {} ({}){}{}", kHeadLines,
              layout.name, columns,
              head.fault.empty() ? "" : "; a line is unreadable: ", head.fault);
}

void NoteUsualCounts(const Head& head, const RecordRules& rules, FileFormat& format) {
  const FileFormat so_far = format;
  RecordParser parser(so_far, rules);
  // The last line may be the one that is cut off.
  for (const std::string& line : std::span(head.lines).first(head.lines.size() - 1)) {
    Row row;
    if (!parser.Parse(line, row).empty()) continue;
    const std::string type(row.type);
    const size_t count = parser.splitter().Split(line).size();
    format.usual_counts.insert(count);
    size_t& of_type = format.usual_count_by_type.try_emplace(type, count).first->second;
    if (of_type != count) of_type = 0;
  }
  if (Row row; parser.Parse(head.lines.back(), row).empty()) {
    format.usual_counts.insert(parser.splitter().Split(head.lines.back()).size());
  }
}

void RefuseMisreadUtf8(std::string_view lines, const FileFormat& format) {
  if (format.encoding.empty()) return;
  const TextTraits traits = InspectUtf8(lines);
  if (traits.malformed || traits.wide + traits.narrow / 8 < 2) return;
  throw Error(ErrorKind::kFailed, "the text is UTF-8, but layout {} has the encoding {}",
              format.layout->name, format.encoding);
}

bool TryExport(std::string_view lines, FileFormat& format) {
  auto splitting = ParseExportHeader(TakeLine(lines));
  if (splitting) format = {.splitting = std::move(*splitting), .exported = true};
  return splitting.has_value();
}

}  // namespace

size_t ReadHead(std::string_view lines, const RecordRules& rules, FileFormat& format) {
  if (TryExport(lines, format)) return 1;
  if (format.layout == nullptr) {
    throw Error(ErrorKind::kFailed, "no layout matches its name; add one under `layouts`");
  }
  constexpr size_t kTarMagicAt = 257;
  if (lines.size() > kTarMagicAt && lines[kTarMagicAt - 1] == '\0' &&
      lines.substr(kTarMagicAt).starts_with("ustar")) {
    throw Error(ErrorKind::kFailed, "it is a tar archive; unpack it, or send the files as a zip");
  }
  const Layout& layout = *format.layout;
  format.splitting = {layout.name, layout.delimiter, layout.quote, layout.terminator};
  RefuseMisreadUtf8(lines, format);
  const auto positions = KeyColumns::Find(layout, format.splitting);
  format.keys = positions.value_or(KeyColumns());
  if (!layout.header && !layout.terminator.empty() && positions) {
    // A good first line leaves nothing to learn from the others, and small files are many.
    const Head first(lines, format.encoding, 1);
    if (FirstRecord(first, format, rules) < first.lines.size()) return 0;
  }
  const Head head(lines, format.encoding, kHeadLines);
  const auto blank = [&](const std::string& line) { return IsBlankLine(line, layout.delimiter); };
  if (head.fault.empty() && std::all_of(head.lines.begin(), head.lines.end(), blank)) return 0;

  std::optional<size_t> skipped;
  if (layout.header) {
    const size_t end = positions ? FirstPositionalRecord(head, format, rules) : head.lines.size();
    skipped = FindHeader(head, end, format);
  }
  if (!skipped && (!positions || FirstRecord(head, format, rules) == head.lines.size())) {
    if (head.fault == reject::kNul) {
      throw Error(ErrorKind::kFailed,
                  "it is not {} text: it may be UTF-16 without a byte-order mark, which needs the "
                  "layout's encoding set, or packed otherwise than by gzip, zstd or zip",
                  layout.encoding);
    }
    if (!positions) RefuseMissingHeader(head, layout);
    RefuseOtherDelimiter(head, format, rules);
  }
  if (layout.terminator.empty()) NoteUsualCounts(head, rules, format);
  return skipped.value_or(0);
}

bool NamesKeyColumns(std::span<const std::string_view> cells, const FileFormat& format) {
  const auto has = [&](size_t column) {
    return std::any_of(cells.begin(), cells.end(), [&](std::string_view cell) {
      return SameFieldName(cell, format.splitting.header[column]);
    });
  };
  return format.splitting.header.size() >= format.keys.Span() && has(format.keys.subscriber) &&
         has(format.keys.time);
}

}  // namespace cdrstore
