#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "storage/pack/model.h"

// Fits by medians, since late records and rare values lie far from the rest.
namespace cdrstore::pack {

struct Point {
  int64_t x;
  int64_t y;
};

// For Formula::slope. 0 if there is none that it can hold.
int64_t FitSlope(std::span<const Point> points);

// Gives knots to a formula that has its slope. None if the points are too few.
void FitKnots(std::vector<Point> points, Formula& formula);

}  // namespace cdrstore::pack
