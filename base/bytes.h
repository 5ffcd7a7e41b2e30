#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

// The building blocks of stored formats: LEB128 integers and length-prefixed strings.
namespace cdrstore {

inline constexpr size_t kMaxVarintBytes = 10;

// Writes at most kMaxVarintBytes at `out` and returns the end.
inline char* PutVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void AppendString(std::string& out, std::string_view text) {
  AppendVarint(out, text.size());
  out += text;
}

// Big-endian, so that bytes sort as numbers do.
inline void AppendOrdered(std::string& out, uint64_t value) {
  for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

inline uint64_t ZigZag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

inline int64_t UnZigZag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ -(value & 1));
}

// Reads bytes that it does not own. Reading past their end throws kDamaged.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    Fail();
  }

  std::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) Fail();
    const std::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }

  std::string_view String() { return Bytes(Varint()); }

  uint64_t Ordered() {
    uint64_t value = 0;
    for (const char byte : Bytes(8)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  std::string_view rest() const { return rest_; }

 private:
  [[noreturn]] static void Fail() {
    throw Error(ErrorKind::kDamaged, "a stored value ends too early");
  }

  std::string_view rest_;
};

}  // namespace cdrstore
