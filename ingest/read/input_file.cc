#include "ingest/read/input_file.h"

#include <fcntl.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "ingest/read/file_head.h"

namespace cdrstore {
namespace {

// Small files may expand as much as they like.
constexpr uint64_t kFreeExpansionBytes = uint64_t{256} << 20;

// Where the last line starts that `wanted` picks within the final kLongestLine bytes.
template <typename Predicate>
std::optional<size_t> FindLastLine(std::string_view lines, Predicate wanted) {
  for (size_t end = lines.size(); end > 0;) {
    const size_t start = end < 2 ? 0 : lines.rfind('\n', end - 2) + 1;
    if (lines.size() - start > kLongestLine) break;
    std::string_view rest = lines.substr(start);
    if (wanted(TakeLine(rest))) return start;
    end = start;
  }
  return std::nullopt;
}

}  // namespace

RecordRules RulesFor(const IngestSettings& settings, const StorageSettings& storage,
                     Month oldest_month) {
  const auto start = [](int year) { return Month{static_cast<uint32_t>(year * 100 + 1)}.First(); };
  return {storage.time_zone, storage.country_code, start(settings.limits.earliest_year),
          start(settings.limits.latest_year + 1) - 1, oldest_month};
}

InputFile::InputFile(const LoadSource& source, const IngestSettings& settings,
                     const RecordRules& rules, std::vector<uint64_t> prefixes)
    : source_(source), settings_(settings), rules_(rules), prefixes_(std::move(prefixes)) {}

const Layout* InputFile::ChooseLayout(const std::string& inner_name) const {
  if (!source_.layout.empty()) {
    if (const Layout* named = FindLayout(settings_.layouts, source_.layout)) return named;
  }
  const Layout* outer = MatchLayout(settings_.layouts, source_.name);
  const Layout* inner = inner_name.empty() ? nullptr : MatchLayout(settings_.layouts, inner_name);
  return outer == nullptr || (inner != nullptr && inner < outer) ? inner : outer;
}

void InputFile::Open() {
  stamp_ = FileStamp::Of(source_.path).value_or(FileStamp());
  // Opening a pipe that took the file's place must not block.
  File file(source_.path, O_RDONLY | O_NONBLOCK);
  const IngestLimits& limits = settings_.limits;
  ChunkReader::Options options{
      .encoding = "utf-8",
      .max_bytes = limits.content_bytes,
      .too_large = fmt::format("its content is over the limit of {} (ingest.limits.content)",
                               FormatBytes(limits.content_bytes)),
      .prefixes = std::move(prefixes_)};
  if (stamp_.bytes > limits.content_bytes) throw Error(ErrorKind::kFailed, "{}", options.too_large);
  if (const uint64_t expanded = std::max(kFreeExpansionBytes, stamp_.bytes * limits.expansion);
      expanded < options.max_bytes) {
    options.max_bytes = expanded;
    options.too_large =
        fmt::format("it expands to over the limit of {} times its size (ingest.limits.expansion)",
                    limits.expansion);
  }
  std::unique_ptr<Content> content = Content::Open(std::move(file));
  format_.layout = ChooseLayout(content->InnerName());
  unicode_ = source_.lines_of && source_.lines_of->unicode;
  if (format_.layout != nullptr && !unicode_) options.encoding = format_.layout->encoding;
  const std::string encoding = options.encoding;
  reader_.emplace(std::move(content), std::move(options));
  unicode_ = unicode_ || reader_->unicode();
  if (!unicode_ && !IsUtf8(encoding)) format_.encoding = encoding;
}

void InputFile::ReadFormat(Chunk& chunk) {
  if (!source_.lines_of) {
    chunk.lines_skipped = ReadHead(chunk.lines, rules_, format_);
    for (uint64_t i = 0; i < chunk.lines_skipped; ++i) TakeLine(chunk.lines);
    return;
  }
  const Splitting& original = source_.lines_of->splitting;
  format_.rejected_lines = true;
  format_.exported = source_.lines_of->exported;
  format_.splitting = original;
  if (format_.exported) return;
  const Layout* layout = format_.layout;
  if (layout == nullptr) throw Error(ErrorKind::kFailed, "no layout matches its name");
  // A header showed the file's own delimiter.
  format_.splitting = {layout->name,
                       original.header.empty() ? layout->delimiter : original.delimiter,
                       layout->quote, layout->terminator, original.header};
  const auto keys = KeyColumns::Find(*layout, format_.splitting);
  if (!keys)
    throw Error(ErrorKind::kFailed, "its header lacks a column of layout {}", layout->name);
  format_.keys = *keys;
}

// Keeps for the next chunk a line that may be the trailer, or whose quoted field may go on.
void InputFile::HoldBackOpenEnd(std::string_view& lines) {
  std::optional<size_t> start;
  if (const std::string& quote = format_.splitting.quote; !quote.empty()) {
    FieldSplitter splitter(format_.splitting);
    bool open = false;
    start = FindLastLine(lines, [&](std::string_view line) {
      if (line.find(quote[0]) == std::string_view::npos) return false;
      splitter.Split(line);
      open = splitter.quoting() == FieldSplitter::Quoting::kUnclosed;
      return open || !line.starts_with(quote);
    });
    if (!open) start.reset();
  }
  if (!start && !format_.layout->trailer.empty()) {
    start = FindLastLine(lines, [](std::string_view line) { return !IsBlankLine(line); });
  }
  if (!start) return;
  reader_->PutBack(lines.substr(*start));
  lines = lines.substr(0, *start);
}

void InputFile::TakeTrailer(Chunk& chunk) {
  std::string_view line;
  const auto start = FindLastLine(chunk.lines, [&](std::string_view candidate) {
    line = candidate;
    return !IsBlankLine(line);
  });
  std::string storage;
  std::string count;
  const RE2 trailer(format_.layout->trailer);
  const bool counts = trailer.NumberOfCapturingGroups() > 0;
  if (!start || !LineDecoder(format_.encoding).Decode(line, storage).empty() ||
      !(counts ? RE2::PartialMatch(line, trailer, &count) : RE2::PartialMatch(line, trailer))) {
    throw Error(ErrorKind::kFailed,
                "its last line is not the trailer of layout {}; it may be cut off",
                format_.layout->name);
  }
  declared_records_ = ParseInteger<uint64_t>(Trim(count));
  if (counts && !declared_records_) {
    throw Error(ErrorKind::kFailed, "the record count in its trailer is not a number");
  }
  chunk.lines = chunk.lines.substr(0, *start);
  chunk.ends_mid_line = false;
}

std::optional<Chunk> InputFile::Next(ChunkBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(done_, true)) return std::nullopt;
  if (!reader_) Open();
  Chunk chunk{.lines = reader_->Next(buffer), .index = chunks_++};
  chunk.ends_mid_line = reader_->ends_mid_line();
  if (chunk.index == 0) ReadFormat(chunk);
  if (!format_.exported && !format_.rejected_lines) {
    if (!reader_->ended()) {
      HoldBackOpenEnd(chunk.lines);
    } else if (!format_.layout->trailer.empty()) {
      TakeTrailer(chunk);
    }
  }
  done_ = reader_->ended();
  return chunk;
}

void InputFile::Describe(LedgerEntry& entry) const {
  entry.stamp = stamp_.ToString();
  entry.modified_at = stamp_.modified_at();
  entry.splitting = format_.splitting;
  entry.exported = format_.exported;
  entry.unicode = unicode_;
  if (!reader_ || !reader_->ended()) return;
  entry.hash = reader_->Hash();
  entry.content_bytes = reader_->content_bytes();
}

std::map<uint64_t, std::string> InputFile::PrefixHashes() const {
  return reader_ ? reader_->prefix_hashes() : std::map<uint64_t, std::string>();
}

}  // namespace cdrstore
