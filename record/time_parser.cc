#include "record/time_parser.h"

#include <cctz/time_zone.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "record/subscriber.h"

namespace cdrstore {

struct TimeParser::Zones {
  cctz::time_zone store;
  std::optional<cctz::time_zone> source;
};

namespace {

constexpr cctz::civil_second kWallEpoch(1970, 1, 1, 0, 0, 0);

cctz::time_zone LoadZone(const std::string& name) {
  cctz::time_zone zone;
  if (name == "localtime" || !cctz::load_time_zone(name, &zone)) {
    throw Error(ErrorKind::kInvalid, "'{}' is not a zone name such as Asia/Shanghai", name);
  }
  return zone;
}

// cctz lets %Y take every digit that follows, month and day included, takes no colon in %z, and
// spells %f otherwise. A final Z is an offset, as it is without a format.
std::string InCctzNotation(std::string_view format) {
  std::string result;
  bool in_directive = false;
  for (const char c : format) {
    if (in_directive && c == 'Y') result += "E4";
    if (in_directive && c == 'f') result += "E*";
    if (in_directive && c == 'z') result += "E";
    result += c;
    in_directive = !in_directive && c == '%';
  }
  if (result.ends_with('Z') && !result.ends_with("%Z")) result.replace(result.size() - 1, 1, "%Ez");
  return result;
}

// Other names, such as CST, are ambiguous, and GMT+08:00 is not GMT.
bool NamesUtc(std::string_view text) {
  const size_t name = std::min(text.find("UTC"), text.find("GMT"));
  return name != std::string_view::npos && text.substr(name + 3, 1).find_first_of("+-") != 0;
}

// Takes a time apart from left to right.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool AtEnd() const { return rest_.empty(); }
  size_t DigitsAhead() const {
    size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }

  bool Number(int& value, size_t min_digits, size_t max_digits) {
    size_t count = 0;
    for (value = 0; count < std::min(max_digits, rest_.size()); ++count) {
      if (rest_[count] < '0' || rest_[count] > '9') break;
      value = value * 10 + rest_[count] - '0';
    }
    rest_.remove_prefix(count);
    return count >= min_digits;
  }

  bool Skip(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (rest_.empty() || rest_.front() != choice.front() || !rest_.starts_with(choice)) continue;
      rest_.remove_prefix(choice.size());
      return true;
    }
    return false;
  }

  void SkipBlanks() { rest_ = TrimKey(rest_); }
  void SkipDigits() { rest_.remove_prefix(DigitsAhead()); }

 private:
  std::string_view rest_;
};

bool ReadDate(TimeText& text, CivilTime& civil) {
  const size_t digits = text.DigitsAhead();
  if (digits == 8 || digits == 12 || digits == 14 || digits == 17) {
    return text.Number(civil.year, 4, 4) && text.Number(civil.month, 2, 2) &&
           text.Number(civil.day, 2, 2);
  }
  const bool read = text.Number(civil.year, 4, 4) && text.Skip({"-", "/", ". ", ".", "年"}) &&
                    text.Number(civil.month, 1, 2) && text.Skip({"-", "/", ". ", ".", "月"}) &&
                    text.Number(civil.day, 1, 2) && text.DigitsAhead() == 0;
  text.Skip({"日", "号", "."});
  return read;
}

// Returns how many seconds the reading spans, or 0 if it is none.
int ReadClock(TimeText& text, CivilTime& civil) {
  const size_t digits = text.DigitsAhead();
  const bool compact = digits == 4 || digits == 6 || digits == 9;
  const auto separator = [&](std::string_view unit) {
    return compact || text.Skip({":", ".", "-", "：", unit});
  };
  if (!text.Number(civil.hour, 1, 2) || !(text.Skip({"点"}) || separator("时")) ||
      !text.Number(civil.minute, 1, 2)) {
    return 0;
  }
  const bool has_seconds = compact ? digits > 4 : text.Skip({":", ".", "：", "分"});
  if (!has_seconds || text.AtEnd()) return 60;
  if (!text.Number(civil.second, 1, 2)) return 0;
  if (digits == 9 || text.Skip({".", ","})) text.SkipDigits();
  text.Skip({"秒"});
  return 1;
}

// The hours that AM or PM adds to a reading from 0 to 11.
std::optional<int> ReadHalfOfDay(TimeText& text) {
  text.SkipBlanks();
  std::optional<int> hours;
  if (text.Skip({"AM", "am", "a.m.", "上午"})) hours = 0;
  if (!hours && text.Skip({"PM", "pm", "p.m.", "下午"})) hours = 12;
  text.SkipBlanks();
  return hours;
}

// Seconds east of UTC. False if the text is a broken offset.
bool ReadOffset(TimeText& text, std::optional<int>& offset) {
  if (text.Skip({"Z", "z", "UTC", "GMT"})) offset = 0;
  const int sign = text.Skip({"+"}) ? 1 : text.Skip({"-"}) ? -1 : 0;
  if (sign == 0) return true;
  int hours = 0;
  int minutes = 0;
  if (!text.Number(hours, 1, 2)) return false;
  if ((text.Skip({":"}) || !text.AtEnd()) && !text.Number(minutes, 2, 2)) return false;
  offset = sign * (hours * 3600 + minutes * 60);
  return hours <= 14 && minutes < 60;
}

}  // namespace

TimeParser::TimeParser(const std::string& zone, std::string_view format,
                       const std::string& source_zone)
    : format_(InCctzNotation(format)) {
  Zones zones{LoadZone(zone)};
  if (!source_zone.empty() && source_zone != zone) zones.source = LoadZone(source_zone);
  zones_ = std::make_shared<Zones>(zones);
}

std::optional<ParsedTime> TimeParser::Parse(std::string_view text) const {
  text = TrimKey(text);
  if (format_.empty()) return ParseYearFirst(text);
  if (const auto time = ParseFormatted(text)) return ParsedTime{*time, *time};
  // An export that was saved again may spell its times the ISO way, which no format contradicts.
  const bool iso = text.size() > 10 && text[4] == '-' && !format_.starts_with("%E4Y");
  return iso ? ParseYearFirst(text) : std::nullopt;
}

std::optional<ParsedTime> TimeParser::ParseYearFirst(std::string_view written) const {
  TimeText text(written);
  CivilTime civil;
  if (!ReadDate(text, civil)) return std::nullopt;
  int64_t span = kSecondsPerDay;
  std::optional<int> offset;
  if (!text.AtEnd()) {
    text.Skip({"T", "t", "_", "-", ","});
    std::optional<int> half = ReadHalfOfDay(text);
    span = ReadClock(text, civil);
    if (!half && !text.AtEnd()) half = ReadHalfOfDay(text);
    if (span == 0 || !ReadOffset(text, offset) || !text.AtEnd()) return std::nullopt;
    if (half && civil.hour > 12) return std::nullopt;
    if (half) civil.hour = civil.hour % 12 + *half;
  }
  const auto time = ToWallTime(civil);
  if (!time) return std::nullopt;
  const WallTime first = offset ? FromUnix(*time - *offset) : FromSourceZone(*time);
  return ParsedTime{first, first + span - 1};
}

std::optional<WallTime> TimeParser::ParseFormatted(std::string_view text) const {
  if (format_ == "epoch" || format_ == "epoch_ms") {
    const size_t point = text.find('.');
    if (point != std::string_view::npos && !IsDigits(text.substr(point + 1))) return std::nullopt;
    const auto count = ParseInteger<uint64_t>(text.substr(0, point));
    if (!count) return std::nullopt;
    const uint64_t seconds = format_ == "epoch" ? *count : *count / 1000;
    return FromUnix(static_cast<int64_t>(std::min<uint64_t>(seconds, kLatestTime)));
  }
  cctz::time_point<cctz::seconds> point;
  if (!cctz::parse(format_, std::string(text), cctz::utc_time_zone(), &point)) return std::nullopt;
  const int64_t seconds =
      std::clamp<int64_t>(point.time_since_epoch().count(), kEarliestTime, kLatestTime);
  const auto has = [&](std::string_view part) { return format_.find(part) != std::string::npos; };
  const bool absolute = (has("%Z") && NamesUtc(text)) || has("%Ez") || has("%E*z") || has("%s");
  return absolute ? FromUnix(seconds) : FromSourceZone(seconds);
}

bool TimeParser::NeedsFormat(std::string_view written) {
  TimeText text(TrimKey(written));
  int part = 0;
  return text.Number(part, 1, 2) && text.Skip({"/", "-", ".", " "});
}

WallTime TimeParser::FromSourceZone(WallTime time) const {
  if (!zones_->source) return time;
  return FromUnix(cctz::convert(kWallEpoch + time, *zones_->source).time_since_epoch().count());
}

WallTime TimeParser::FromUnix(int64_t seconds) const {
  const cctz::time_point<cctz::seconds> point{cctz::seconds(seconds)};
  return seconds + zones_->store.lookup(point).offset;
}

int64_t TimeParser::ToUnix(WallTime time) const {
  return cctz::convert(kWallEpoch + time, zones_->store).time_since_epoch().count();
}

ParsedTime ParseTypedTime(std::string_view text, const std::string& zone) {
  if (const auto time = TimeParser(zone).Parse(text)) return *time;
  TimeText month_text(TrimKey(text));
  CivilTime civil;
  if (month_text.Number(civil.year, 4, 4)) {
    const bool separated = month_text.Skip({"-", "/", ".", "年"});
    const bool read = month_text.Number(civil.month, separated ? 1 : 2, 2);
    month_text.Skip({"月"});
    if (const auto first = ToWallTime(civil); read && first && month_text.AtEnd()) {
      return {*first, Month::Of(*first).Last()};
    }
  }
  throw Error(ErrorKind::kInvalid,
              "'{}' is not a time; put the year first, as in 2017-04-18, '2017-04-18 09:28' or "
              "20170418092802",
              Printable(text));
}

}  // namespace cdrstore
