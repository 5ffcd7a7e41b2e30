#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "record/row.h"
#include "storage/pack/backdrop.h"
#include "storage/pack/codebook.h"
#include "storage/pack/row_clock.h"

namespace cdrstore::pack {

// A field that does not fit its template. It replaces whatever the template prints there.
struct Patch {
  size_t field;
  std::string_view text;
};

// Lays a row's text over the template of its shape. Results are valid until the next Match.
class RowMatcher {
 public:
  explicit RowMatcher(const Codebook& book) : book_(book), backdrops_(book.shapes.size()) {}

  // Forgets the rows so far. Call it first, and whenever the subscriber changes.
  void StartSubscriber(std::string_view subscriber);

  // Null if the row has no shape, or too little in common with it.
  const ShapeCode* Match(const Row& row, const RowClock& clock);

  // Whether the steady steps are as in the last row of this shape, and so were not looked at.
  bool steady() const { return steady_; }
  // What a step with a slot found: a number, or the text of a word.
  uint64_t value(size_t step) const { return values_[step]; }
  std::string_view text(size_t step) const { return texts_[step + 1]; }
  const std::vector<Patch>& patches() const { return patches_; }
  // The whole text of the row.
  std::string_view line() const { return line_; }

 private:
  struct Position {
    size_t step;
    const char* at;
  };

  bool MatchBackdrop(const ShapeCode& shape, const RowClock& clock);
  void KeepBackdrop(const ShapeCode& shape);
  const ShapeCode* FindShape(const Row& row) const;
  void MatchSteps(const ShapeCode& shape, const RowClock& clock);
  const char* MatchVariable(const StepCode& code, char delimiter, const char* at,
                            const RowClock& clock);
  Position PatchFields(const ShapeCode& shape, Position position, size_t offset, bool stuck);

  const Codebook& book_;
  std::vector<Backdrop> backdrops_;
  uint64_t segment_ = 0;
  bool steady_ = false;
  Scratch subscriber_;
  Scratch padded_;
  std::string_view line_;
  std::array<uint64_t, kMaxSteps> values_{};
  std::array<std::string_view, kMaxSteps + 1> texts_;  // The subscriber comes first.
  std::vector<Patch> patches_;
};

}  // namespace cdrstore::pack
