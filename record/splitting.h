#pragma once

#include <compare>
#include <string>
#include <tuple>
#include <vector>

namespace cdrstore {

// How the lines of one file divide into fields. A load keeps it, so that field names, measures
// and masks can be applied at query time, whatever became of the layout since.
struct Splitting {
  std::string layout;
  std::string delimiter = "|";
  std::string quote;                // Empty: none.
  std::string terminator;           // Empty: none.
  std::vector<std::string> header;  // The file's own column names, if it had any.

  auto operator<=>(const Splitting&) const = default;
  static auto Fields(auto& self) {
    return std::tie(self.layout, self.delimiter, self.quote, self.terminator, self.header);
  }
};

}  // namespace cdrstore
