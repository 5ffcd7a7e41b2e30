#include "ingest/read/line_decoder.h"

#include <algorithm>
#include <utility>

#include "record/subscriber.h"

namespace cdrstore {

void EncodingEvidence::Add(const EncodingEvidence& other) {
  malformed_lines += other.malformed_lines;
  narrow_lines += other.narrow_lines;
  wide_lines += other.wide_lines;
}

LineDecoder::LineDecoder(const std::string& encoding)
    : decoder_(encoding.empty() ? nullptr : std::make_unique<Decoder>(encoding)) {}

// Only the part from the first to the last character outside ASCII is given to the decoder.
bool LineDecoder::Convert(std::string_view& line, std::string& storage) {
  const auto foreign = [](char c) { return static_cast<signed char>(c) < 0; };
  const size_t first = std::find_if(line.begin(), line.end(), foreign) - line.begin();
  if (first == line.size()) return true;
  const size_t after = line.rend() - std::find_if(line.rbegin(), line.rend(), foreign);
  // A character's last byte may look like ASCII.
  const size_t end = std::min(after + 1, line.size());
  const size_t start = storage.size();
  storage += line.substr(0, first);
  if (!decoder_->Append(line.substr(first, end - first), true, storage)) return false;
  storage += line.substr(end);
  line = std::string_view(storage).substr(start);
  return true;
}

reject::Reason LineDecoder::Decode(std::string_view& line, std::string& storage) {
  if (decoder_ && !Convert(line, storage)) return reject::kNotInEncoding;
  // Files that were joined have a byte-order mark in the middle.
  if (constexpr std::string_view kMark = "\ufeff"; line.starts_with(kMark)) {
    line.remove_prefix(kMark.size());
  }
  const TextTraits traits = InspectUtf8(line);
  if (traits.nul) return reject::kNul;
  if (traits.malformed) {
    ++evidence_.malformed_lines;
    return reject::kNotUtf8;
  }
  if (traits.wide + traits.narrow > 0) {
    ++(traits.wide > 0 ? evidence_.wide_lines : evidence_.narrow_lines);
  }
  return traits.line_break ? reject::kLineBreak : reject::Reason();
}

EncodingEvidence LineDecoder::TakeEvidence() { return std::exchange(evidence_, {}); }

std::string_view TakeLine(std::string_view& lines) {
  std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

bool IsBlankLine(std::string_view line, std::string_view delimiter) {
  const auto filler = [&](char c) {
    return std::string_view(" \t\r\f\"\x1a").find(c) != std::string_view::npos ||
           delimiter.find(c) != std::string_view::npos;
  };
  line = TrimKey(line);
  return std::all_of(line.begin(), line.end(), filler);
}

}  // namespace cdrstore
