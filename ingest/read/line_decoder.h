#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "ingest/read/decoder.h"
#include "ingest/read/reject_reasons.h"

namespace cdrstore {

// What lines that claim to be UTF-8 have shown. Some GBK text is valid UTF-8 by chance, but then
// nearly always as characters of two bytes.
struct EncodingEvidence {
  uint64_t malformed_lines = 0;
  uint64_t narrow_lines = 0;
  uint64_t wide_lines = 0;

  void Add(const EncodingEvidence& other);
  // Whether the lines that did pass for UTF-8 are probably garbled.
  bool SuggestsAnotherEncoding() const {
    return wide_lines == 0 && narrow_lines > 0 && malformed_lines >= narrow_lines;
  }
};

// Makes one line of a file into UTF-8 text that can be stored.
class LineDecoder {
 public:
  // An empty encoding is UTF-8.
  explicit LineDecoder(const std::string& encoding);

  // Returns why it cannot, or nothing with `line` set to the text. That may lie at the end of
  // `storage`, which needs room for Decoder::kGrowth times the line if it is not to move.
  reject::Reason Decode(std::string_view& line, std::string& storage);

  EncodingEvidence TakeEvidence();

 private:
  bool Convert(std::string_view& line, std::string& storage);

  std::unique_ptr<Decoder> decoder_;
  EncodingEvidence evidence_;
};

// Takes the first line off `lines` and returns it without its line end.
std::string_view TakeLine(std::string_view& lines);

// Whether a line holds nothing but blanks, delimiters, quotes or an end-of-file mark.
bool IsBlankLine(std::string_view line, std::string_view delimiter = {});

}  // namespace cdrstore
