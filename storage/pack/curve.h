#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "storage/pack/model.h"

namespace cdrstore::pack {

// The function f of a Formula. It uses integers only, which wrap, so that every machine gets the
// same answer.
class Curve {
 public:
  static constexpr int kSlopeBits = 32;

  Curve() = default;
  explicit Curve(const Formula& formula)
      : slope_(formula.slope), origin_(formula.origin), spacing_(formula.spacing) {
    uint64_t height = 0;
    for (const int64_t rise : formula.rises) knots_.push_back(height += rise);
    if (knots_.empty()) return;
    span_ = static_cast<int64_t>(knots_.size() - 1) << spacing_;
    knots_.push_back(height);
  }

  uint64_t At(uint64_t x) const {
    if (knots_.empty()) return Scale(x, slope_, kSlopeBits);
    const uint64_t along = std::clamp<int64_t>(static_cast<int64_t>(x - origin_), 0, span_);
    const size_t knot = along >> spacing_;
    const auto twice_past = static_cast<int64_t>(2 * (along - (knot << spacing_)));
    const uint64_t rise = (Scale(knots_[knot + 1] - knots_[knot], twice_past, spacing_) + 1);
    return knots_[knot] + (static_cast<int64_t>(rise) >> 1) +
           Scale(x - origin_ - along, slope_, kSlopeBits);
  }

 private:
  static uint64_t Scale(uint64_t value, int64_t factor, int shift) {
    return static_cast<uint64_t>(__int128_t{static_cast<int64_t>(value)} * factor >> (shift & 63));
  }

  int64_t slope_ = 0;
  uint64_t origin_ = 0;
  int64_t span_ = 0;
  int spacing_ = 0;
  std::vector<uint64_t> knots_;
};

}  // namespace cdrstore::pack
