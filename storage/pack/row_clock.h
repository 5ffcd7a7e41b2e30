#pragma once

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
    clock_ = SplitPairs(hours | (minutes - hours * 60) << 16 | (seconds - minutes * 60) << 32) |
             kAsciiZeros;
  }

  WallTime time() const { return time_; }
  uint64_t date_number() const { return date_number_; }
  // The bytes of YYYYMMDD and of hhmmss, from digit `first` on.
  uint64_t Date(size_t first) const { return date_ >> (8 * first); }
  uint64_t Clock(size_t first) const { return clock_ >> (8 * first); }

  // For Form::kMoment. Digits that `pattern` leaves out are those of this time. Parsing returns
  // kAbsent unless `at` has a real time in that pattern.
  uint64_t ParseMoment(const char* at, std::string_view pattern) const;
  char* PrintMoment(char* out, uint64_t seconds_later, std::string_view pattern) const;

 private:
  void SetDay(WallTime time);

  WallTime time_ = 0;
  WallTime midnight_ = kLatestTime + 1;
  uint64_t date_number_ = 0;
  uint64_t date_ = 0;
  uint64_t clock_ = 0;
};

}  // namespace cdrstore::pack
