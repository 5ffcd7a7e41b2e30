#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "record/wall_time.h"

namespace cdrstore {

// The period that a text names: a second, or the whole minute or day if it says no more.
struct ParsedTime {
  WallTime first = 0;
  WallTime last = 0;

  bool date_only() const { return last - first == kSecondsPerDay - 1; }
};

// Reads times onto the store's wall clock. Thread-safe.
//
// Without a format the year must come first: 20170418092802, 2017-04-18 09:28:02.5,
// 2017/4/18 9:28 PM, 2017-04-18T01:28:02Z, 2017年4月18日 9时28分, or the date alone. A format is
// strptime's, or `epoch` or `epoch_ms`. Only epoch times, times with an offset and times of a
// `source_zone` are converted.
class TimeParser {
 public:
  // Throws kInvalid if a zone is unknown.
  explicit TimeParser(const std::string& zone, std::string_view format = "",
                      const std::string& source_zone = "");

  std::optional<ParsedTime> Parse(std::string_view text) const;

  // Whether `text` is a date whose year does not come first, so that it needs a format.
  static bool NeedsFormat(std::string_view text);

  // Between real time, in Unix seconds, and the store's wall clock.
  WallTime FromUnix(int64_t seconds) const;
  int64_t ToUnix(WallTime time) const;

 private:
  struct Zones;

  std::optional<ParsedTime> ParseYearFirst(std::string_view text) const;
  std::optional<WallTime> ParseFormatted(std::string_view text) const;
  WallTime FromSourceZone(WallTime time) const;

  std::shared_ptr<const Zones> zones_;
  std::string format_;
};

// For options such as --from (use `first`) and --to (use `last`). Also takes a month, as 2017-04.
// Throws kInvalid with a message that gives examples.
ParsedTime ParseTypedTime(std::string_view text, const std::string& zone);

}  // namespace cdrstore
