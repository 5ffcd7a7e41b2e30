#pragma once

#include <algorithm>
#include <array>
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
  constexpr size_t kSize = ByteBlock::kSize;
  if (text.size() < kSize) return std::count(text.begin(), text.end(), byte);
  const auto hits = [byte](const char* at) {
    return ByteBlock(at).bytes_ == static_cast<signed char>(byte);
  };
  // The ragged end is counted in a block that overlaps the one before.
  constexpr ByteBlock::Vector kLanesAfter = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  ByteBlock::Vector lanes = -(hits(text.data() + text.size() - kSize) &
                              (kLanesAfter < static_cast<signed char>(text.size() % kSize)));
  size_t count = 0;
  for (; text.size() >= kSize; lanes = ByteBlock::Vector{}) {
    // Few enough blocks that the sum of all lanes fits in a byte.
    for (int block = 0; block < 14 && text.size() >= kSize; ++block, text.remove_prefix(kSize)) {
      lanes -= hits(text.data());
    }
    const auto words = std::bit_cast<std::array<uint64_t, 2>>(lanes);
    count += (words[0] + words[1]) * 0x0101010101010101 >> 56;
  }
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
