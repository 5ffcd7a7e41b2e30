#include "protocol/frame.h"

#include <charconv>

namespace cdrstore {
namespace {

constexpr size_t kHeadBytes = 6;
constexpr size_t kLengthDigits = 5;
constexpr size_t kRowsBodyBytes = kRowsFrameBytes - kEnvelopeBytes;

void AppendTail(std::string& out, size_t length, size_t padding, bool more) {
  out.append(padding, ' ');
  AppendDigits(out, length, kLengthDigits);
  out += more ? '1' : '0';
}

}  // namespace

void AppendDigits(std::string& out, uint64_t value, size_t width) {
  out.append(width, '0');
  for (auto digit = out.rbegin(); width-- > 0 && value > 0; value /= 10) {
    *digit++ = static_cast<char>('0' + value % 10);
  }
}

std::optional<uint64_t> ParseDigits(std::string_view text) {
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

size_t ReplyFrameBytes(std::string_view start) {
  return start.substr(2, 4) == "ROWS" ? kRowsFrameBytes : kFrameBytes;
}

std::optional<Frame> ParseFrame(std::string_view bytes) {
  const auto length = ParseDigits(bytes.substr(bytes.size() - 1 - kLengthDigits, kLengthDigits));
  const char flag = bytes.back();
  if (!length || *length > bytes.size() - kEnvelopeBytes || (flag != '0' && flag != '1')) {
    return std::nullopt;
  }
  return Frame{bytes.substr(0, 2), bytes.substr(2, 4), bytes.substr(kHeadBytes, *length),
               flag == '1'};
}

void AppendFrame(std::string& out, std::string_view column, std::string_view code,
                 std::string_view body) {
  out.append(column).append(code).append(body);
  AppendTail(out, body.size(), kFrameBytes - kEnvelopeBytes - body.size(), false);
}

void RowsWriter::Add(std::string_view line) {
  while (line.size() >= room_) {
    Begin();
    if (line.size() < room_) break;
    out_ += line.substr(0, room_);
    line.remove_prefix(room_);
    room_ = 0;
  }
  out_ += line;
  out_ += '\n';
  room_ -= line.size() + 1;
}

void RowsWriter::Begin() {
  Finish();
  out_.append(column_).append("ROWS");
  open_ = true;
  room_ = kRowsBodyBytes;
}

void RowsWriter::Finish() {
  if (open_) AppendTail(out_, kRowsBodyBytes - room_, room_, true);
  open_ = false;
  room_ = 0;
}

}  // namespace cdrstore
