#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The envelope of every message: column code, body code, padded body, length and flag.
namespace cdrstore {

inline constexpr size_t kFrameBytes = 256;
inline constexpr size_t kRowsFrameBytes = 4096;
inline constexpr size_t kEnvelopeBytes = 12;

// It owns no bytes.
struct Frame {
  std::string_view column;
  std::string_view code;
  std::string_view body;  // Without its padding.
  bool more = false;
};

// The length of the reply frame that begins with these kFrameBytes.
size_t ReplyFrameBytes(std::string_view start);

// `bytes` is one whole frame of either length. Nothing unless it has a valid length and flag.
std::optional<Frame> ParseFrame(std::string_view bytes);

// Appends a frame of kFrameBytes with the flag 0. The parts must fit.
void AppendFrame(std::string& out, std::string_view column, std::string_view code,
                 std::string_view body);

// Appends lines to `out` as ROWS frames.
class RowsWriter {
 public:
  RowsWriter(std::string& out, std::string_view column) : out_(out), column_(column) {}

  void Add(std::string_view line);
  // Ends the open frame, if there is one.
  void Finish();

 private:
  void Begin();

  std::string& out_;
  std::string_view column_;
  bool open_ = false;
  size_t room_ = 0;
};

// Appends `value` as exactly `width` digits.
void AppendDigits(std::string& out, uint64_t value, size_t width);
// Nothing unless all of `text` is digits.
std::optional<uint64_t> ParseDigits(std::string_view text);

}  // namespace cdrstore
