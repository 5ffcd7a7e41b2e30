#include "service/decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"

namespace cdrstore {
namespace {

constexpr size_t kMaxWholeDigits = 27;
constexpr size_t kMaxDecimals = 18;

constexpr auto kPowersOfTen = [] {
  std::array<int64_t, kMaxDecimals + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();
constexpr int64_t kFractionsInOne = kPowersOfTen.back();

// Moves the digits at the front of `text` into `value`, at most `most` of them, and counts them.
size_t TakeDigits(std::string_view& text, size_t most, __int128_t& value) {
  size_t count = 0;
  for (; count < std::min(most, text.size()) && text[count] >= '0' && text[count] <= '9'; ++count) {
    value = value * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count;
}

}  // namespace

bool Decimal::Add(std::string_view text) {
  text = Trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  __int128_t whole = 0;
  __int128_t fraction = 0;
  const size_t digits = TakeDigits(text, kMaxWholeDigits, whole);
  size_t decimals = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    decimals = TakeDigits(text, kMaxDecimals, fraction);
    fraction *= kPowersOfTen[kMaxDecimals - decimals];
  }
  if (digits + decimals == 0 || !text.empty()) return false;
  whole_ += negative ? -whole : whole;
  fraction_ += negative ? -fraction : fraction;
  decimals_ = std::max(decimals_, decimals);
  return true;
}

void Decimal::Add(const Decimal& other) {
  whole_ += other.whole_;
  fraction_ += other.fraction_;
  decimals_ = std::max(decimals_, other.decimals_);
}

std::string Decimal::ToString() const {
  __int128_t whole = whole_ + fraction_ / kFractionsInOne;
  auto fraction = static_cast<int64_t>(fraction_ % kFractionsInOne);
  const bool negative = whole < 0 || (whole == 0 && fraction < 0);
  if (negative) {
    whole = -whole;
    fraction = -fraction;
  }
  if (fraction < 0) {
    --whole;
    fraction += kFractionsInOne;
  }
  std::string text = fmt::format("{}{}", negative ? "-" : "", whole);
  if (decimals_ == 0) return text;
  return fmt::format("{}.{:0{}}", text, fraction / kPowersOfTen[kMaxDecimals - decimals_],
                     decimals_);
}

double Decimal::ToDouble() const {
  return static_cast<double>(whole_) + static_cast<double>(fraction_) / kFractionsInOne;
}

}  // namespace cdrstore
