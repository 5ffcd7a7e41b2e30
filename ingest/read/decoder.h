#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace cdrstore {

// Turns text of one encoding into UTF-8.
class Decoder {
 public:
  // Throws kFailed if the encoding is unknown.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Appends at most kGrowth times as many bytes, and a few more. A character may span calls, until
  // one is the `last` of its text. False if the bytes are not of this encoding.
  bool Append(std::string_view bytes, bool last, std::string& out);
  static constexpr size_t kGrowth = 3;

  // Whether ASCII is written as such and no state outlasts a character, so that lines can be found
  // first and decoded one by one.
  bool WorksByLine();

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  static Converter OpenConverter(const std::string& encoding);

  Converter source_;
  Converter target_;
  std::array<char16_t, 512> pivot_{};
  char16_t* pivot_read_ = pivot_.data();
  char16_t* pivot_written_ = pivot_.data();
  bool fresh_ = true;
};

bool IsUtf8(const std::string& encoding);

struct ByteOrderMark {
  std::string encoding;  // Empty if the text has no mark.
  size_t bytes = 0;
};
ByteOrderMark FindByteOrderMark(std::string_view start);

// What a text holds besides printable ASCII, if it is taken for UTF-8.
struct TextTraits {
  bool malformed = false;
  bool line_break = false;
  bool nul = false;
  size_t narrow = 0;  // Characters of two bytes.
  size_t wide = 0;    // Characters of more.
};
TextTraits InspectUtf8(std::string_view text);

}  // namespace cdrstore
