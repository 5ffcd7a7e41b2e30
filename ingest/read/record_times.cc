#include "ingest/read/record_times.h"

#include "record/subscriber.h"

namespace cdrstore {
namespace {

// 100 or more if they are not digits.
unsigned TwoDigits(const char* text) {
  const unsigned tens = static_cast<unsigned char>(text[0] - '0');
  const unsigned units = static_cast<unsigned char>(text[1] - '0');
  return tens > 9 || units > 9 ? 100 : tens * 10 + units;
}

}  // namespace

RecordTimes::RecordTimes(const Layout& layout, const std::string& zone)
    : parser_(zone, layout.time_format, layout.time_zone),
      formatted_(!layout.time_format.empty()),
      as_written_(!formatted_ && layout.time_zone.empty()) {}

std::optional<WallTime> RecordTimes::ReadPlain(std::string_view date, std::string_view clock) {
  const bool colons = clock.size() == 8 && clock[2] == ':' && clock[5] == ':';
  if (!as_written_ || date.size() < 8 || !(colons || clock.size() == 6)) return std::nullopt;
  const size_t step = colons ? 3 : 2;
  const unsigned hour = TwoDigits(clock.data());
  const unsigned minute = TwoDigits(&clock[step]);
  const unsigned second = TwoDigits(&clock[2 * step]);
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;

  Day& day = days_[TwoDigits(&date[date.size() - 2]) % days_.size()];
  if (day.date != date) {
    const auto parsed = parser_.Parse(date);
    day.date = date;
    day.midnight = parsed && parsed->date_only() ? std::optional(parsed->first) : std::nullopt;
  }
  if (!day.midnight) return std::nullopt;
  return *day.midnight + hour * 3600 + minute * 60 + second;
}

std::optional<WallTime> RecordTimes::Parse(std::string_view time) const {
  const auto parsed = parser_.Parse(time);
  return parsed ? std::optional(parsed->first) : std::nullopt;
}

std::optional<WallTime> RecordTimes::Read(std::string_view time) {
  std::optional<WallTime> plain;
  if (time.size() == 14) plain = ReadPlain(time.substr(0, 8), time.substr(8));
  if (time.size() == 19 && (time[10] == ' ' || time[10] == 'T')) {
    plain = ReadPlain(time.substr(0, 10), time.substr(11));
  }
  return plain ? plain : Parse(time);
}

std::optional<WallTime> RecordTimes::Read(std::string_view date, std::string_view clock) {
  if (const auto plain = ReadPlain(date, clock)) return plain;
  clock = TrimKey(clock);
  // 1230 may be 12:30, or 00:12:30 after a spreadsheet dropped its zeros.
  if (clock.empty() || (!formatted_ && clock.size() < 6 && IsDigits(clock))) return std::nullopt;
  joined_.assign(TrimKey(date)).append(" ").append(clock);
  const auto time = Parse(joined_);
  // A format may also be written as if nothing stood between the two fields.
  return time || !formatted_ ? time : Parse(joined_.assign(TrimKey(date)).append(clock));
}

}  // namespace cdrstore
