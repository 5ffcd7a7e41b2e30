#include "ingest/read/chunk_parser.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "ingest/export_format.h"
#include "ingest/read/chunk_reader.h"
#include "ingest/read/file_head.h"
#include "record/byte_block.h"

namespace cdrstore {
namespace {

// Where the first byte is that is not printable ASCII. The line end of the last line is one.
size_t PlainPrefix(std::string_view lines) {
  for (size_t at = 0;; at += ByteBlock::kSize) {
    const uint32_t unusual = ByteBlock(lines.data() + at).Unusual();
    if (unusual != 0) return at + std::countr_zero(unusual);
  }
}

// Keys that a parser holds in its own buffers last only until its next line.
void MakeLasting(std::string_view& key, std::string_view text, std::string& storage) {
  const std::less_equal<> in_order;
  if (key.empty() || (in_order(text.data(), key.data()) &&
                      in_order(key.data() + key.size(), text.data() + text.size()))) {
    return;
  }
  storage += key;
  key = std::string_view(storage).substr(storage.size() - key.size());
}

bool ShowsRecordEnds(const FileFormat& format) {
  return !format.exported &&
         (!format.splitting.terminator.empty() || format.layout->shape.field_count > 0);
}

}  // namespace

ChunkParser::ChunkParser(const FileFormat& format, const RecordRules& rules, LoadId load)
    : format_(format), rules_(rules), load_(load), decoder_(format.encoding) {
  if (format.exported) return;
  parser_.emplace(format, rules);
  if (!format.layout->ignore.empty()) ignore_ = std::make_unique<RE2>(format.layout->ignore);
}

ChunkParser::~ChunkParser() = default;

void ChunkParser::Parse(const Chunk& chunk, ParsedChunk& out) {
  out.rows.clear();
  out.prints.clear();
  out.rows_by_month.clear();
  out.rejects.clear();
  out.lines = chunk.lines_skipped;
  out.storage.clear();
  // Room for every line decoded and for three times its text in keys, so that views stay valid.
  out.storage.reserve(4 * Decoder::kGrowth * (chunk.lines.size() + ByteBlock::kSize));
  month_last_ = month_first_ - 1;

  for (std::string_view rest = chunk.lines; !rest.empty();) {
    const size_t plain = PlainPrefix(rest);
    Line line{rest.substr(0, plain), true};
    if (rest[plain] == '\n') {
      rest.remove_prefix(plain + 1);
    } else {
      line.raw = TakeLine(rest);
      line.plain = line.raw.size() == plain;
    }
    line.cut = chunk.ends_mid_line && rest.empty();
    ++out.lines;
    ReadLine(line, rest, out);
  }
  out.evidence = decoder_.TakeEvidence();
}

void ChunkParser::ReadLine(Line line, std::string_view& rest, ParsedChunk& out) {
  uint64_t number = out.lines;
  reject::Reason reason = line.raw.size() > kLongestLine ? reject::kTooLong : reject::Reason();
  if (format_.rejected_lines) {
    const RejectLabel label = TakeRejectLabel(line.raw);
    number = label.number;
    if (reason.empty() && !ShowsRecordEnds(format_)) reason = label.unmended;
  }
  std::string_view text = line.raw;
  if (reason.empty() && !line.plain) reason = decoder_.Decode(text, out.storage);
  if (reason.empty()) {
    if (ignore_ && RE2::PartialMatch(text, *ignore_)) return;
    reason = ReadRecord(text, line.cut, out);
    if (reason.empty() || IsNoRecord(text)) return;
  }
  if (reason == reject::kUnclosedQuote && !format_.rejected_lines) {
    if (const size_t more = RestOfQuotedField(line.raw, rest); more > 0) {
      line.raw = {line.raw.data(), rest.data() + more - 1};
      out.lines += std::count(rest.begin(), rest.begin() + more, '\n');
      rest.remove_prefix(more);
      reason = reject::kLineBreak;
    }
  }
  out.rejects.push_back({number, reason, std::string(line.raw.substr(0, kLongestLine + 1))});
}

reject::Reason ChunkParser::ReadRecord(std::string_view text, bool cut, ParsedChunk& out) {
  if (format_.exported) {
    std::optional<Row> row = ParseExportLine(text, scratch_);
    if (cut) return reject::kCutOff;
    return row ? Keep(*row, text, out) : reject::kNotExportLine;
  }
  if (text.size() > kMaxRecordBytes) return reject::kTooLong;
  Row row;
  if (const reject::Reason reason = parser_->Parse(text, row); !reason.empty()) return reason;
  return cut && parser_->LooksCutOff(text, row.type) ? reject::kCutOff : Keep(row, text, out);
}

reject::Reason ChunkParser::Keep(Row& row, std::string_view identity, ParsedChunk& out) {
  if (row.time < rules_.earliest || row.time > rules_.latest) return reject::kImplausibleTime;
  if (row.time < month_first_ || row.time > month_last_) {
    const Month month = Month::Of(row.time);
    if (month < rules_.oldest_month ||
        (rules_.only_months && !rules_.only_months->contains(month))) {
      return reject::kExpiredMonth;
    }
    month_ = month;
    month_first_ = month.First();
    month_last_ = month.Last();
    month_rows_ = &out.rows_by_month[month];
  }
  ++*month_rows_;
  MakeLasting(row.subscriber, row.text, out.storage);
  MakeLasting(row.type, row.text, out.storage);
  row.load = load_;
  out.rows.push_back(row);
  out.prints.push_back(LinePrint::Of(identity, month_));
  return {};
}

// Blank lines, and the header again where files were joined.
bool ChunkParser::IsNoRecord(std::string_view text) {
  if (IsBlankLine(text, format_.splitting.delimiter)) return true;
  const std::vector<std::string>& header = format_.splitting.header;
  if (format_.exported && ParseExportHeader(text)) {
    if (ParseExportHeader(text) == format_.splitting) return true;
  } else {
    if (format_.exported || header.empty()) return false;
    const auto cells = parser_->splitter().Split(text);
    if (!NamesKeyColumns(cells, format_)) return false;
    if (std::equal(cells.begin(), cells.end(), header.begin(), header.end(), SameFieldName)) {
      return true;
    }
  }
  throw Error(ErrorKind::kFailed,
              "a second header has other columns than the first; load the parts one by one");
}

// How many bytes of `rest` belong to the record that `line` leaves open, line end included. None
// unless the lines together are sound, so that a stray quote does not take good records with it.
size_t ChunkParser::RestOfQuotedField(std::string_view line, std::string_view rest) {
  const char quote = format_.splitting.quote.front();
  rest = rest.substr(0, kMaxRecordBytes);
  constexpr int kMostTries = 8;
  size_t at = rest.find(quote);
  for (int tries = 0; tries < kMostTries && at != std::string_view::npos; ++tries) {
    const size_t end = rest.find('\n', at);
    if (end == std::string_view::npos) break;
    std::string_view joined(line.data(), rest.data() + end);
    if (joined.ends_with('\r')) joined.remove_suffix(1);
    FieldSplitter& splitter = parser_->splitter();
    splitter.Split(joined);
    if (splitter.quoting() == FieldSplitter::Quoting::kSound) return end + 1;
    if (splitter.quoting() == FieldSplitter::Quoting::kStray) break;
    at = rest.find(quote, end);
  }
  return 0;
}

}  // namespace cdrstore
