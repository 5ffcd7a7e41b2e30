#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

// Digits, eight at a time. std::to_chars and std::from_chars take one or two at a time,
// which would be most of a pack's cost. Everything here reads and writes whole words, so buffers
// must be padded.
namespace cdrstore::pack {

static_assert(std::endian::native == std::endian::little);

inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline constexpr uint64_t kAsciiZeros = '0' * kEachByte;
inline constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline uint64_t LoadWord(const char* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

inline void StoreWord(char* at, uint64_t word) { std::memcpy(at, &word, sizeof word); }

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The digits of each number below 10,000, one a byte, the first lowest.
inline constexpr auto kFourDigits = [] {
  std::array<uint32_t, 10000> table{};
  for (uint32_t i = 0; i < 10000; ++i) {
    table[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  }
  return table;
}();

// Likewise of a number below 10^8.
inline uint64_t EightDigits(uint64_t value) {
  const auto low = static_cast<uint32_t>(value);
  return kFourDigits[std::min(low / 10000, 9999U)] | uint64_t{kFourDigits[low % 10000]} << 32;
}

// Prints a number below 10^width, for a width of 1 to 24. Returns the end.
[[gnu::always_inline]] inline char* PrintFixed(char* out, uint64_t value, size_t width) {
  const auto print = [&out](uint64_t part, size_t digits) {
    StoreWord(out, (EightDigits(part) | kAsciiZeros) >> (64 - 8 * digits));
    out += digits;
  };
  if (width > 16) {
    print(value / kPowersOfTen[16], width - 16);
    value %= kPowersOfTen[16];
    width = 16;
  }
  if (width > 8) {
    print(value / kPowersOfTen[8], width - 8);
    value %= kPowersOfTen[8];
    width = 8;
  }
  print(value, width);
  return out;
}

inline size_t DecimalWidth(uint64_t value) {
  const size_t estimate = std::bit_width(value | 1) * 1233 >> 12;  // 1233 / 4096 is log10(2).
  return estimate + ((value | 1) >= kPowersOfTen[estimate]);
}

[[gnu::always_inline]] inline char* PrintNatural(char* out, uint64_t value) {
  if (value >= kPowersOfTen[8]) return PrintFixed(out, value, DecimalWidth(value));
  const uint64_t digits = EightDigits(value);
  const int zero_bits = std::countr_zero(digits | uint64_t{1} << 56) & 56;
  StoreWord(out, (digits | kAsciiZeros) >> zero_bits);
  return out + 8 - zero_bits / 8;
}

// How many digits begin at `at`, counting up to 24.
inline size_t CountDigits(const char* at) {
  for (size_t count = 0; count < 24; count += 8) {
    const uint64_t word = LoadWord(at + count) ^ kAsciiZeros;
    const uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
    if (others != 0) return count + std::countr_zero(others) / 8;
  }
  return 24;
}

// The number that 1 to 19 digits spell.
inline uint64_t ParseDigits(const char* at, size_t count) {
  const auto parse = [](const char* from, size_t digits) {
    uint64_t word = (LoadWord(from) ^ kAsciiZeros) << (64 - 8 * digits);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (word * 10000 + (word >> 32)) & 0xffffffff;
  };
  size_t done = (count - 1) % 8 + 1;
  uint64_t value = parse(at, done);
  for (; done < count; done += 8) value = value * kPowersOfTen[8] + parse(at + done, 8);
  return value;
}

// How many hexadecimal digits begin at `at`, counting up to 8. `ten` is 'a' or 'A'.
inline size_t CountHexDigits(const char* at, char ten) {
  const uint64_t word = LoadWord(at);
  const auto within = [word](uint64_t first, uint64_t count) {
    const uint64_t low_bits = word & 0x7f * kEachByte;
    return (low_bits + (0x80 - first) * kEachByte) &
           ~(low_bits + (0x80 - first - count) * kEachByte);
  };
  return std::countr_zero((~(within('0', 10) | within(ten, 6)) | word) & 0x80 * kEachByte) / 8;
}

// The number that 1 to 8 hexadecimal digits spell.
inline uint64_t ParseHexDigits(const char* at, size_t count) {
  uint64_t word = LoadWord(at) << (64 - 8 * count);
  word = (word & 0x0f * kEachByte) + (word >> 6 & kEachByte) * 9;
  word = (word << 4 | word >> 8) & 0x00ff00ff00ff00ff;
  word = (word << 8 | word >> 16) & 0x0000ffff0000ffff;
  return (word << 16 | word >> 32) & 0xffffffff;
}

// Prints the last 1 to 8 hexadecimal digits of a number.
inline char* PrintHexDigits(char* out, uint64_t value, size_t count, char ten) {
  uint64_t word = (value >> 16 & 0xffff) | (value & 0xffff) << 32;
  word = (word >> 8 & 0x000000ff000000ff) | (word & 0x000000ff000000ff) << 16;
  word = (word >> 4 & 0x000f000f000f000f) | (word & 0x000f000f000f000f) << 8;
  const uint64_t letters = (word + 6 * kEachByte) >> 4 & kEachByte;
  StoreWord(out, (word + kAsciiZeros + letters * (ten - '0' - 10)) >> (64 - 8 * count));
  return out + count;
}

}  // namespace cdrstore::pack
