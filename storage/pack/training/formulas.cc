#include "storage/pack/training/formulas.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"
#include "storage/pack/curve.h"
#include "storage/pack/training/bins.h"
#include "storage/pack/training/curve_fit.h"

namespace cdrstore::pack {
namespace {

// Candidates are many, so a quick look at a few rows picks those worth a longer one.
constexpr size_t kGlanceRows = 48;
constexpr size_t kCurveGlanceRows = 96;
constexpr size_t kTrialRows = 192;
constexpr size_t kNearestSources = 12;  // For sums and differences.
// What a formula must save, in bits a value, to be worth its time and the risk of chance.
constexpr double kLeastGain = 0.4;
constexpr double kLeastLineGain = 1.5;
constexpr double kLeastCurveGain = 3;
constexpr int64_t kUnitSlope = int64_t{1} << Curve::kSlopeBits;

// Evenly spread, but out of step with any period in the rows.
std::vector<uint32_t> Spread(std::span<const uint32_t> rows, size_t most) {
  if (rows.size() <= most) return {rows.begin(), rows.end()};
  std::vector<uint32_t> some;
  for (size_t i = 0; i < most; ++i) {
    some.push_back(rows[i * rows.size() / most + i * i * 7 % (rows.size() / most)]);
  }
  return some;
}

// The mean width in bits of the difference between points that are `apart`.
double Roughness(std::span<const Point> points, size_t apart) {
  size_t bits = 0;
  for (size_t i = apart; i < points.size(); ++i) {
    const uint64_t difference = static_cast<uint64_t>(points[i].y) - points[i - apart].y;
    bits += std::bit_width(ZigZag(static_cast<int64_t>(difference)));
  }
  return static_cast<double>(bits) / static_cast<double>(points.size() - apart);
}

class FormulaSearch {
 public:
  FormulaSearch(const Series& values, std::span<const uint32_t> rows)
      : values_(values),
        rows_(rows),
        glance_(Spread(rows, kGlanceRows)),
        trial_(Spread(rows, kTrialRows)) {
    best_.bits = Bits({}, {});
  }

  const FittedFormula& best() const { return best_; }

  void TryLines(std::span<const Source> sources, std::span<const Source> previous) {
    for (const Source& source : sources) Glance({source, kNoSource}, 0);
    for (const Source& source : previous) Glance({source, kNoSource}, 0);
    TryBestGlance();
    for (const Source& source : sources) {
      GlanceAtSlope({kNoSource, source});
      if (source.name != kGapRegister) continue;
      for (const Source& base : previous) GlanceAtSlope({base, source});
    }
    TryBestGlance();
    const auto nearest = sources.last(std::min(sources.size(), kNearestSources));
    for (const Source& base : nearest) {
      for (const Source& factor : nearest) {
        if (base.name < factor.name) Glance({base, factor}, kUnitSlope);
        if (base.name != factor.name) Glance({base, factor}, -kUnitSlope);
      }
    }
    TryBestGlance();
  }

  // Tries a curve over the source by which the values line up most smoothly.
  void TryCurve(std::span<const Source> sources) {
    const std::vector<uint32_t> rows = Spread(rows_, kCurveGlanceRows);
    Terms smoothest;
    double least = Roughness(Points({}, rows), rows.size() / 3) - 1;
    const auto consider = [&](Terms terms) {
      std::vector<Point>& points = Points(terms, rows);
      std::stable_sort(points.begin(), points.end(), [](Point a, Point b) { return a.x < b.x; });
      if (const double roughness = Roughness(points, 1); roughness < least) {
        least = roughness;
        smoothest = terms;
      }
    };
    Source minus_time = kNoSource;
    for (const Source& source : sources) {
      if (source.name == kMinusTimeRegister) {
        minus_time = source;
      } else if (source.name != kSubscriberRegister) {
        consider({kNoSource, source});
      }
      // A moment that belongs to the file, such as when it was written.
      if (source.name == SlotRegister(kLoadSlot)) consider({minus_time, source});
    }
    if (smoothest.factor.values == nullptr) return;
    Formula formula{.slope = FitSlope(Points(smoothest, glance_))};
    FitKnots(Points(smoothest, rows_), formula);
    // Each knot was fitted to these very values, and has to be stored.
    const auto knots = static_cast<double>(formula.rises.size());
    Try(smoothest, formula, knots * best_.bits / static_cast<double>(rows_.size()));
  }

 private:
  static constexpr Source kNoSource{kZeroRegister, nullptr};

  struct Terms {
    Source base = kNoSource;
    Source factor = kNoSource;
  };

  // The factor, and what is left of the value after the base. Valid until the next call.
  std::vector<Point>& Points(Terms terms, std::span<const uint32_t> rows) {
    points_.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      const uint64_t base = terms.base.values ? (*terms.base.values)[row] : 0;
      const uint64_t factor = terms.factor.values ? (*terms.factor.values)[row] : 0;
      points_[i] = {static_cast<int64_t>(factor), static_cast<int64_t>(values_[row] - base)};
    }
    return points_;
  }

  std::vector<Point>& Errors(Terms terms, const Formula& formula, std::span<const uint32_t> rows) {
    const Curve curve(formula);
    for (Point& point : Points(terms, rows)) {
      point.y = static_cast<int64_t>(point.y - curve.At(point.x));
    }
    return points_;
  }

  double Bits(Terms terms, const Formula& formula) {
    std::vector<int64_t> errors;
    errors.reserve(trial_.size());
    for (const Point& point : Errors(terms, formula, trial_)) errors.push_back(point.y);
    return EstimateBits(std::move(errors));
  }

  void Glance(Terms terms, int64_t slope) {
    if (best_.bits < kLeastGain) return;
    const double roughness =
        Roughness(Errors(terms, {.slope = slope}, glance_), glance_.size() / 3);
    if (roughness < glanced_.roughness) glanced_ = {terms, slope, roughness};
  }

  void GlanceAtSlope(Terms terms) {
    if (const int64_t slope = FitSlope(Points(terms, glance_))) Glance(terms, slope);
  }

  void TryBestGlance() {
    if (glanced_.terms.base.values || glanced_.terms.factor.values) {
      Try(glanced_.terms, {.slope = glanced_.slope}, 0);
    }
    glanced_ = {};
  }

  void Try(Terms terms, Formula formula, double overhead) {
    const double bits = Bits(terms, formula) + overhead;
    // A factor costs a multiplication for each value, and knots cost several.
    const double price = terms.factor.values == nullptr ? kLeastGain
                         : formula.rises.empty()        ? kLeastLineGain
                                                        : kLeastCurveGain;
    if (bits + price > best_.bits) return;
    formula.base = terms.base.name;
    formula.factor = terms.factor.name;
    best_ = {std::move(formula), bits};
  }

  const Series& values_;
  std::span<const uint32_t> rows_;
  std::vector<uint32_t> glance_;
  std::vector<uint32_t> trial_;
  std::vector<Point> points_;
  struct {
    Terms terms;
    int64_t slope = 0;
    double roughness = 65;
  } glanced_;
  FittedFormula best_;
};

}  // namespace

FittedFormula FitFormula(const Series& values, std::span<const uint32_t> rows,
                         std::span<const Source> sources, std::span<const Source> previous) {
  FormulaSearch search(values, rows);
  if (rows.size() >= 8 && search.best().bits > kLeastGain) search.TryLines(sources, previous);
  if (rows.size() >= 64 && search.best().bits > kLeastGain) search.TryCurve(sources);
  return search.best();
}

}  // namespace cdrstore::pack
