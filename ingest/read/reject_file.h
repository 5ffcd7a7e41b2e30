#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The file that keeps a load's rejected lines, for people to read and correct and for `retry`:
//
//   line number TAB "rejected: " reason TAB the line's own bytes
namespace cdrstore {

struct RejectedLine {
  uint64_t number = 0;  // In the file that first brought it.
  std::string_view reason;
  std::string text;
};

// A line break inside the text is written as a carriage return, so that it stays one line.
void AppendRejectedLine(std::string& out, const RejectedLine& line);

struct RejectLabel {
  uint64_t number = 0;
  std::string_view reason;
  // Only its neighbours showed that a line was cut off or glued, and a retry does not see them. So
  // such a reason ends in a checksum of the line, and stands here for as long as that matches.
  std::string_view unmended;
};

// Takes number and reason off the front of `line`. One that was typed in without them stays whole,
// and has the number 0.
RejectLabel TakeRejectLabel(std::string_view& line);

}  // namespace cdrstore
