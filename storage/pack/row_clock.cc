#include "storage/pack/row_clock.h"

#include <algorithm>

#include "storage/pack/model.h"

namespace cdrstore::pack {
namespace {

constexpr uint8_t kTimeDigits = 14;

}  // namespace

void RowClock::SetDay(WallTime time) {
  const CivilTime civil = ToCivilTime(time);
  midnight_ = time - (civil.hour * 3600 + civil.minute * 60 + civil.second);
  date_number_ = civil.year * 10000 + civil.month * 100 + civil.day;
  words_[0] = EightDigits(date_number_) | kAsciiZeros;
}

uint64_t RowClock::ParseMoment(const char* at, std::string_view pattern) const {
  char digits[16];
  StoreWord(digits, words_[0]);
  StoreWord(digits + 8, words_[1]);
  bool dated = false;
  for (const uint8_t symbol : pattern) {
    const char c = *at++;
    if (symbol >= kTimeDigits ? c != static_cast<char>(symbol) : !IsDigit(c)) return kAbsent;
    if (symbol < kTimeDigits) digits[symbol] = c;
    dated |= symbol < 8;
  }
  const auto pair = [&](int i) { return (digits[i] - '0') * 10 + digits[i + 1] - '0'; };
  const auto moment =
      ToWallTime({pair(0) * 100 + pair(2), pair(4), pair(6), pair(8), pair(10), pair(12)});
  if (!moment) return kAbsent;
  const bool past_midnight = !dated && *moment < time_ && *moment + kSecondsPerDay <= kLatestTime;
  return *moment - time_ + (past_midnight ? kSecondsPerDay : 0);
}

char* RowClock::PrintMoment(char* out, uint64_t seconds_later, std::string_view pattern) const {
  RowClock moment = *this;
  moment.Set(std::clamp(static_cast<WallTime>(time_ + seconds_later), kEarliestTime, kLatestTime));
  char digits[16];
  StoreWord(digits, moment.words_[0]);
  StoreWord(digits + 8, moment.words_[1]);
  for (const uint8_t symbol : pattern) {
    *out++ = symbol < kTimeDigits ? digits[symbol] : static_cast<char>(symbol);
  }
  return out;
}

}  // namespace cdrstore::pack
