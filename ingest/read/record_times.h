#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "record/layout.h"
#include "record/time_parser.h"

namespace cdrstore {

// Reads the times of one file's records. It remembers their dates, so that for most records only
// the clock is parsed.
class RecordTimes {
 public:
  RecordTimes(const Layout& layout, const std::string& zone);

  std::optional<WallTime> Read(std::string_view time);
  std::optional<WallTime> Read(std::string_view date, std::string_view clock);

 private:
  struct Day {
    std::string date;
    std::optional<WallTime> midnight;
  };

  // Nothing unless the date is a plain one and the clock is hhmmss or hh:mm:ss.
  std::optional<WallTime> ReadPlain(std::string_view date, std::string_view clock);
  std::optional<WallTime> Parse(std::string_view time) const;

  TimeParser parser_;
  bool formatted_;
  bool as_written_;
  std::array<Day, 32> days_;
  std::string joined_;
};

}  // namespace cdrstore
