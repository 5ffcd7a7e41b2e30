#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/pack/row_clock.h"

namespace cdrstore::pack {

// One record's text in the field under study.
struct Specimen {
  size_t line;  // Which of the shape's sample records.
  const RowClock* clock;
  std::string_view rest;  // What no step has taken yet. The delimiter and padding follow it.
};

// One field of a shape's sample records. The few that break a pattern do not count against it,
// since a patch can carry them.
class FieldSample {
 public:
  explicit FieldSample(std::vector<Specimen> specimens) : specimens_(std::move(specimens)) {}

  const std::vector<Specimen>& specimens() const { return specimens_; }

  template <typename Test>
  bool NearlyAll(Test test) const {
    return MissesAtMost(specimens_.size() / 200, test);
  }

  template <typename Test>
  bool Most(Test test) const {
    return MissesAtMost((specimens_.size() - 1) / 2, test);
  }

  template <typename Test>
  bool Some(Test test) const {
    return !MissesAtMost(specimens_.size() / 50, [&](const Specimen& s) { return !test(s); });
  }

  // What `measure` gives for most specimens, if there is such a thing: a majority vote.
  template <typename Measure>
  auto Usual(Measure measure) const {
    auto usual = measure(specimens_.front());
    size_t lead = 0;
    for (size_t i = 0; i < specimens_.size(); i += specimens_.size() / 16 + 1) {
      const auto value = measure(specimens_[i]);
      if (lead == 0) usual = value;
      value == usual ? ++lead : --lead;
    }
    return usual;
  }

  template <typename Measure>
  bool IsUniform(Measure measure) const {
    const auto usual = Usual(measure);
    return NearlyAll([&](const Specimen& specimen) { return measure(specimen) == usual; });
  }

  // Takes `size(specimen)` bytes off the front of each, or all that it has.
  template <typename Size>
  void Take(Size size) {
    for (Specimen& specimen : specimens_) {
      specimen.rest.remove_prefix(std::min<size_t>(size(specimen), specimen.rest.size()));
    }
  }

 private:
  template <typename Test>
  bool MissesAtMost(size_t allowed, Test test) const {
    for (const Specimen& specimen : specimens_) {
      if (!test(specimen) && allowed-- == 0) return false;
    }
    return true;
  }

  std::vector<Specimen> specimens_;
};

}  // namespace cdrstore::pack
