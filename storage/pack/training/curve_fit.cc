#include "storage/pack/training/curve_fit.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "storage/pack/curve.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kSlopePairs = 31;
constexpr size_t kLeastPointsPerKnot = 5;

int64_t Minus(int64_t left, uint64_t right) { return static_cast<int64_t>(left - right); }

// One typical point for each `window` of them, never parting those with the same x.
std::vector<Point> TypicalPoints(std::span<Point> sorted, size_t window, const Curve& line) {
  std::vector<Point> typical;
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    end = std::min(first + window, sorted.size());
    while (end < sorted.size() && sorted[end].x == sorted[end - 1].x) ++end;
    Point* middle = &sorted[(first + end) / 2];
    std::nth_element(&sorted[first], middle, sorted.data() + end, [&](Point left, Point right) {
      return Minus(left.y, line.At(left.x)) < Minus(right.y, line.At(right.x));
    });
    typical.push_back(*middle);
  }
  return typical;
}

int64_t Interpolate(Point left, Point right, int64_t x) {
  if (left.x == right.x) return left.y;
  const double rise = static_cast<double>(Minus(right.y, left.y)) *
                      static_cast<double>(Minus(x, left.x)) /
                      static_cast<double>(Minus(right.x, left.x));
  return Minus(left.y, -std::llround(std::clamp(rise, -1e18, 1e18)));
}

}  // namespace

int64_t FitSlope(std::span<const Point> points) {
  const size_t half = points.size() / 2;
  std::vector<double> slopes;
  slopes.reserve(kSlopePairs);
  for (size_t i = 0; i < half && slopes.size() < kSlopePairs; ++i) {
    const auto run = static_cast<double>(Minus(points[i + half].x, points[i].x));
    if (run != 0)
      slopes.push_back(static_cast<double>(Minus(points[i + half].y, points[i].y)) / run);
  }
  if (slopes.empty()) return 0;
  const auto middle = slopes.begin() + std::ssize(slopes) / 2;
  std::nth_element(slopes.begin(), middle, slopes.end());
  const double slope = std::ldexp(*middle, Curve::kSlopeBits);
  return std::abs(slope) < 1e18 ? static_cast<int64_t>(std::ceil(slope)) : 0;
}

void FitKnots(std::vector<Point> points, Formula& formula) {
  if (points.size() < 4 * kLeastPointsPerKnot) return;
  std::sort(points.begin(), points.end(), [](Point left, Point right) { return left.x < right.x; });
  // A long tail would spread the knots thin.
  const int64_t origin = points[points.size() / 500].x;
  const uint64_t span = Minus(points[points.size() - 1 - points.size() / 500].x, origin);
  if (span >> 52 != 0) return;
  // Over a short span the curve is a table, with a knot for every x.
  const bool table = span < std::min(kMaxKnots, points.size() / 2);
  const size_t knots = std::min(kMaxKnots - 2, points.size() / kLeastPointsPerKnot);
  const int spacing = table ? 0 : static_cast<int>(std::bit_width(span / knots));
  const size_t count = (span + (uint64_t{1} << spacing) - 1) / (uint64_t{1} << spacing) + 1;
  const std::vector<Point> typical = TypicalPoints(
      points, table ? 1 : std::max(kLeastPointsPerKnot, points.size() / count), Curve(formula));
  if (typical.size() < 2) return;

  formula.origin = origin;
  formula.spacing = spacing;
  int64_t height = 0;
  for (size_t knot = 0, right = 1; knot < count; ++knot) {
    const int64_t x = Minus(origin, -(knot << spacing));
    while (right + 1 < typical.size() && typical[right].x <= x) ++right;
    const int64_t y = Interpolate(typical[right - 1], typical[right], x);
    formula.rises.push_back(Minus(y, height));
    height = y;
  }
}

}  // namespace cdrstore::pack
