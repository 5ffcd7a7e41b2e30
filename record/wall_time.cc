#include "record/wall_time.h"

#include <fmt/core.h>

#include <chrono>

#include "base/text.h"

namespace cdrstore {
namespace {

constexpr std::string_view kTablePrefix = "sdetail_";

}  // namespace

std::optional<WallTime> ToWallTime(const CivilTime& civil) {
  const auto within = [](int value, int low, int high) { return value >= low && value <= high; };
  if (!within(civil.year, 0, 9999) || !within(civil.month, 1, 12) || !within(civil.day, 1, 31) ||
      !within(civil.hour, 0, 23) || !within(civil.minute, 0, 59) || !within(civil.second, 0, 59)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(civil.year) / civil.month / civil.day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kSecondsPerDay +
         civil.hour * 3600 + civil.minute * 60 + civil.second;
}

CivilTime ToCivilTime(WallTime time) {
  const std::chrono::sys_seconds point{std::chrono::seconds(time)};
  const auto midnight = std::chrono::floor<std::chrono::days>(point);
  const std::chrono::year_month_day date(midnight);
  const auto seconds = static_cast<int>((point - midnight).count());
  return {static_cast<int>(date.year()),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day())),
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60};
}

std::optional<WallTime> ParseCompactTime(std::string_view text) {
  const auto digits = ParseInteger<uint64_t>(text);
  if (text.size() != 14 || !digits) return std::nullopt;
  const auto date = static_cast<int>(*digits / 1000000);
  const auto clock = static_cast<int>(*digits % 1000000);
  return ToWallTime(
      {date / 10000, date / 100 % 100, date % 100, clock / 10000, clock / 100 % 100, clock % 100});
}

std::string FormatCompactTime(WallTime time) {
  const CivilTime t = ToCivilTime(time);
  return fmt::format("{:08}{:06}", t.year * 10000 + t.month * 100 + t.day,
                     t.hour * 10000 + t.minute * 100 + t.second);
}

std::string FormatTime(WallTime time) {
  const CivilTime t = ToCivilTime(time);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", t.year, t.month, t.day, t.hour,
                     t.minute, t.second);
}

int64_t UnixNow() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

Month Month::Of(WallTime time) {
  const CivilTime civil = ToCivilTime(time);
  return {static_cast<uint32_t>(civil.year * 100 + civil.month)};
}

std::optional<Month> Month::Parse(std::string_view text) {
  const auto digits = ParseInteger<uint32_t>(text);
  if (text.size() != 6 || !digits || *digits % 100 < 1 || *digits % 100 > 12) return std::nullopt;
  return Month{*digits};
}

WallTime Month::First() const {
  if (yyyymm == 0) return kEarliestTime;
  return ToWallTime({static_cast<int>(yyyymm / 100), static_cast<int>(yyyymm % 100)})
      .value_or(kLatestTime + 1);
}

WallTime Month::Last() const { return Plus(1).First() - 1; }

Month Month::Plus(int months) const {
  const int index = static_cast<int>(yyyymm / 100 * 12 + yyyymm % 100) - 1 + months;
  return {index < 0 ? 0 : static_cast<uint32_t>(index / 12 * 100 + index % 12 + 1)};
}

std::string Month::TableName() const { return fmt::format("{}{:06}", kTablePrefix, yyyymm); }

std::optional<Month> Month::FromTableName(std::string_view name) {
  if (!name.starts_with(kTablePrefix)) return std::nullopt;
  return Parse(name.substr(kTablePrefix.size()));
}

}  // namespace cdrstore
