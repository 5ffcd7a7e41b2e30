#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace cdrstore {

// A reading of the store's wall clock, as seconds since 1970-01-01 00:00:00 on that same clock.
// Every day has 86,400 of them, so an hour that daylight saving skips is kept as written.
using WallTime = int64_t;

inline constexpr WallTime kEarliestTime = -62167219200;  // 0000-01-01 00:00:00
inline constexpr WallTime kLatestTime = 253402300799;    // 9999-12-31 23:59:59
inline constexpr int64_t kSecondsPerDay = 86400;

struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
};

// Nothing for a time that no calendar has, such as 31 February or 24:60:00.
std::optional<WallTime> ToWallTime(const CivilTime& civil);
CivilTime ToCivilTime(WallTime time);

// YYYYMMDDhhmmss.
std::optional<WallTime> ParseCompactTime(std::string_view text);
std::string FormatCompactTime(WallTime time);
// YYYY-MM-DD hh:mm:ss.
std::string FormatTime(WallTime time);

// Real time, for the ledger and the audit trail: seconds since the Unix epoch.
int64_t UnixNow();

// The month of one table.
struct Month {
  uint32_t yyyymm = 0;  // 0 sorts before every month.

  static Month Of(WallTime time);
  // YYYYMM.
  static std::optional<Month> Parse(std::string_view text);

  WallTime First() const;
  WallTime Last() const;
  Month Plus(int months) const;
  // sdetail_YYYYMM.
  std::string TableName() const;
  static std::optional<Month> FromTableName(std::string_view name);

  auto operator<=>(const Month&) const = default;
  static auto Fields(auto& self) { return std::tie(self.yyyymm); }
};

}  // namespace cdrstore
