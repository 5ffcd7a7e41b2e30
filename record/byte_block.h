#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cdrstore {

// Sixteen bytes of text, compared all at once. In a mask, bit i stands for byte i.
class ByteBlock {
 public:
  static constexpr size_t kSize = 16;

  // Reads kSize bytes.
  explicit ByteBlock(const char* bytes) { std::memcpy(&bytes_, bytes, kSize); }

  uint32_t Equal(char byte) const { return Mask(bytes_ == static_cast<signed char>(byte)); }
  // Control characters up to the carriage return, and bytes outside ASCII.
  uint32_t Unusual() const { return Mask(bytes_ <= '\r'); }

 private:
  friend size_t CountByte(std::string_view text, char byte);
  using Vector = signed char __attribute__((vector_size(kSize)));

  static uint32_t Mask(Vector hits) {
#ifdef __SSE2__
    return _mm_movemask_epi8(std::bit_cast<__m128i>(hits));
#else
    uint32_t mask = 0;
    for (size_t i = 0; i < kSize; ++i) mask |= (hits[i] & 1U) << i;
    return mask;
#endif
  }

  Vector bytes_;
};

inline size_t CountByte(std::string_view text, char byte) {
  size_t count = 0;
  while (text.size() >= ByteBlock::kSize) {
    // A lane counts to 127.
    ByteBlock::Vector lanes{};
    for (int block = 0; block < 127 && text.size() >= ByteBlock::kSize; ++block) {
      lanes -= ByteBlock(text.data()).bytes_ == static_cast<signed char>(byte);
      text.remove_prefix(ByteBlock::kSize);
    }
    for (size_t lane = 0; lane < ByteBlock::kSize; ++lane)
      count += static_cast<unsigned char>(lanes[lane]);
  }
  for (const char c : text) count += c == byte ? 1 : 0;
  return count;
}

// Calls `visit` with each position of `byte` in `text`, until it returns false.
template <typename Visit>
void ForEachByte(std::string_view text, char byte, Visit visit) {
  size_t start = 0;
  for (; start + ByteBlock::kSize <= text.size(); start += ByteBlock::kSize) {
    for (uint32_t mask = ByteBlock(&text[start]).Equal(byte); mask != 0; mask &= mask - 1) {
      if (!visit(start + std::countr_zero(mask))) return;
    }
  }
  for (; start < text.size(); ++start) {
    if (text[start] == byte && !visit(start)) return;
  }
}

}  // namespace cdrstore
