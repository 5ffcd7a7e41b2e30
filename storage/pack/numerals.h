#pragma once

#include <string_view>

#include "storage/pack/digits.h"
#include "storage/pack/model.h"
#include "storage/pack/row_clock.h"

// The forms of number in a record. Printing what was parsed gives back exactly the bytes that
// parsing took. Any other value prints as something harmless, of at most kMaxLiteral bytes.
namespace cdrstore::pack {

// By default, what parsing gives when the text is not of the form.
struct Numeral {
  uint64_t value = kAbsent;
  size_t size = 0;
};

inline constexpr int kZerosShift = 60;

// An integer without leading zeros, with a point and `places` more digits unless that is 0.
[[gnu::always_inline]] inline Numeral ParseSigned(const char* at, size_t places) {
  const bool negative = *at == '-';
  const char* digits = at + negative;
  const size_t count = CountDigits(digits);
  if (count == 0 || count + places > kMaxDigits || (*digits == '0' && count > 1)) return {};
  Numeral numeral{ParseDigits(digits, count), negative + count};
  if (places > 0) {
    const char* fraction = digits + count + 1;
    if (digits[count] != '.' || CountDigits(fraction) < places) return {};
    numeral.value = numeral.value * kPowersOfTen[places] + ParseDigits(fraction, places);
    numeral.size += 1 + places;
  }
  if (!negative) return numeral;
  return numeral.value == 0 ? Numeral{} : Numeral{-numeral.value, numeral.size};
}

[[gnu::always_inline]] inline char* PrintSigned(char* out, uint64_t value, size_t places) {
  if (static_cast<int64_t>(value) < 0) {
    *out++ = '-';
    value = -value;
  }
  if (places == 0) return PrintNatural(out, value);
  out = PrintNatural(out, value / kPowersOfTen[places]);
  *out++ = '.';
  return PrintFixed(out, value % kPowersOfTen[places], places);
}

inline Numeral ParseZeroLed(const char* at) {
  const size_t count = CountDigits(at);
  if (count == 0 || count > kMaxDigits) return {};
  const uint64_t value = ParseDigits(at, count);
  const uint64_t zeros = count - DecimalWidth(value);
  return zeros < 8 ? Numeral{value | zeros << kZerosShift, count} : Numeral{};
}

inline char* PrintZeroLed(char* out, uint64_t value) {
  StoreWord(out, kAsciiZeros);
  return PrintNatural(out + (value >> kZerosShift & 7), value % (uint64_t{1} << kZerosShift));
}

// `ten` is 'a' or 'A'. A width of 0 takes up to 16 digits without leading zeros.
inline Numeral ParseHex(const char* at, size_t width, char ten) {
  const size_t upper = CountHexDigits(at, ten);
  const size_t run = upper < 8 ? upper : 8 + CountHexDigits(at + 8, ten);
  const size_t count = width > 0 ? width : run;
  if (run == 0 || run < width || (width == 0 && *at == '0' && run > 1)) return {};
  const uint64_t value =
      count <= 8 ? ParseHexDigits(at, count)
                 : ParseHexDigits(at, count - 8) << 32 | ParseHexDigits(at + count - 8, 8);
  return value == kAbsent ? Numeral{} : Numeral{value, count};
}

inline char* PrintHex(char* out, uint64_t value, size_t width, char ten) {
  if (width == 0) width = (std::bit_width(value | 1) + 3) / 4;
  if (width > 8) {
    out = PrintHexDigits(out, value >> 32, width - 8, ten);
    width = 8;
  }
  return PrintHexDigits(out, value, width, ten);
}

// `step` has a slot, and is not text.
[[gnu::always_inline]] inline Numeral ParseNumeral(const Step& step, const char* at,
                                                   const RowClock& clock) {
  switch (step.form) {
    case Form::kFixed:
      if (CountDigits(at) < step.width) return {};
      return {ParseDigits(at, step.width), step.width};
    case Form::kPlain:
      return ParseSigned(at, 0);
    case Form::kDigits:
      return ParseZeroLed(at);
    case Form::kDecimal:
      return ParseSigned(at, step.width);
    case Form::kLowerHex:
      return ParseHex(at, step.width, 'a');
    case Form::kUpperHex:
      return ParseHex(at, step.width, 'A');
    default:
      const uint64_t value = clock.ParseMoment(at, step.pattern);
      return {value, value == kAbsent ? 0 : step.pattern.size()};
  }
}

[[gnu::always_inline]] inline char* PrintNumeral(const Step& step, char* out, uint64_t value,
                                                 const RowClock& clock) {
  // Most numbers are short, and this path is much the quickest.
  if (value < kPowersOfTen[8] && step.form == Form::kPlain) return PrintNatural(out, value);
  if (value == kAbsent) return out;
  if (step.form == Form::kFixed) return PrintFixed(out, value, step.width);
  switch (step.form) {
    case Form::kPlain:
      return PrintSigned(out, value, 0);
    case Form::kDigits:
      return PrintZeroLed(out, value);
    case Form::kDecimal:
      return PrintSigned(out, value, step.width);
    case Form::kLowerHex:
      return PrintHex(out, value, step.width, 'a');
    case Form::kUpperHex:
      return PrintHex(out, value, step.width, 'A');
    default:
      return clock.PrintMoment(out, value, step.pattern);
  }
}

}  // namespace cdrstore::pack
