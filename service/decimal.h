#pragma once

#include <string>
#include <string_view>

namespace cdrstore {

// An exact sum of decimal numbers. It holds 10^11 of the largest without overflow.
class Decimal {
 public:
  // Adds a number such as 12, -0.50 or +.5, with at most 27 digits before the point and 18 after
  // it. False, with nothing added, for any other text, a blank included.
  [[nodiscard]] bool Add(std::string_view text);
  void Add(const Decimal& other);

  // With as many decimals as the most precise number that was added.
  std::string ToString() const;
  // For charts.
  double ToDouble() const;

 private:
  __int128_t whole_ = 0;
  __int128_t fraction_ = 0;  // In units of 10^-18; carried over only for printing.
  size_t decimals_ = 0;
};

}  // namespace cdrstore
