#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "record/wall_time.h"
#include "storage/pack/digits.h"

namespace cdrstore::pack {

// A row's time as digits. The calendar is consulted only when the day changes.
class RowClock {
 public:
  // `time` is from kEarliestTime to kLatestTime.
  void Set(WallTime time) {
    if (time < midnight_ || time >= midnight_ + kSecondsPerDay) SetDay(time);
    time_ = time;
    const auto seconds = static_cast<uint32_t>(time - midnight_);
    const uint64_t minutes = seconds / 60;
    const uint64_t hours = seconds / 3600;
    const uint64_t clock = kFourDigits[minutes + 40 * hours] |
                           uint64_t{kFourDigits[seconds - minutes * 60]} >> 16 << 32;
    words_[1] = clock | kAsciiZeros;
    constexpr uint64_t kZerosAndColons = 0x30303a30303a3030;
    words_[2] = (clock & 0xffff) | (clock & 0xffff0000) << 8 | clock >> 32 << 48 | kZerosAndColons;
  }

  WallTime time() const { return time_; }
  uint64_t since_midnight() const { return time_ - midnight_; }
  uint64_t date_number() const { return date_number_; }
  // For Form::kTime: the bytes from `first` to the next multiple of eight.
  uint64_t Bytes(size_t first) const { return words_[first / 8] >> (first % 8 * 8); }

  // For Form::kMoment. Digits that `pattern` leaves out are those of this time. Parsing returns
  // kAbsent unless `at` has a real time in that pattern.
  uint64_t ParseMoment(const char* at, std::string_view pattern) const;
  char* PrintMoment(char* out, uint64_t seconds_later, std::string_view pattern) const;

 private:
  void SetDay(WallTime time);

  WallTime time_ = 0;
  WallTime midnight_ = kLatestTime + 1;
  uint64_t date_number_ = 0;
  std::array<uint64_t, 3> words_{};
};

}  // namespace cdrstore::pack
