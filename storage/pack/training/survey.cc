#include "storage/pack/training/survey.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "storage/pack/row_matcher.h"
#include "storage/pack/training/predictors.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kLongestWord = 256;
constexpr size_t kMostWordBytes = size_t{256} << 10;
// One change renews all steady steps, which costs about as much as ten of them save.
constexpr double kMostChangeOfStep = 0.08;
constexpr double kMostChangeOfShape = 0.3;

struct WordUse {
  Register column;
  size_t count = 0;
  size_t segments = 0;
  size_t last_segment = 0;
};

// How often a slot differs from the same subscriber's last row of its shape.
struct Changes {
  double Rate() const {
    return (static_cast<double>(changes) + 0.3) / static_cast<double>(chances + 1);
  }

  size_t chances = 0;
  size_t changes = 0;
  size_t last_segment = 0;
  uint64_t last_value = 0;
};

void MarkSteady(const ShapeCode& code, const std::vector<Changes>& slots, Shape& shape) {
  std::vector<std::pair<double, uint16_t>> by_rate;
  by_rate.reserve(code.slots.size());
  for (const SlotCode& slot : code.slots) {
    // A moment prints differently in each row even if its value stays.
    if (shape.steps[slot.step].form == Form::kMoment) continue;
    by_rate.emplace_back(slots[slot.index].Rate(), slot.step);
  }
  std::sort(by_rate.begin(), by_rate.end());
  double total = 0;
  for (const auto& [rate, step] : by_rate) {
    total += rate;
    shape.steps[step].steady = rate <= kMostChangeOfStep && total <= kMostChangeOfShape;
  }
}

// The words that several segments have. Each column's are together, the most frequent first, so
// that their numbers fall into few bins.
std::vector<std::string> SharedWords(const std::unordered_map<std::string, WordUse>& uses) {
  std::vector<std::tuple<Register, int64_t, std::string_view>> shared;
  for (const auto& [word, use] : uses) {
    if (use.segments > 1) shared.emplace_back(use.column, -static_cast<int64_t>(use.count), word);
  }
  std::sort(shared.begin(), shared.end());
  std::vector<std::string> words;
  size_t bytes = 0;
  for (const auto& [column, rank, word] : shared) {
    bytes += word.size();
    if (bytes <= kMostWordBytes && words.size() < kMaxWords) words.emplace_back(word);
  }
  return words;
}

}  // namespace

void SurveySteps(std::span<const Row> sample, Model& model) {
  const Codebook book(model);
  RowMatcher matcher(book);
  RowClock clock;
  std::unordered_map<std::string, WordUse> uses;
  std::vector<Changes> slots(book.slots.size());
  size_t segment = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (StartsSegment(sample, i)) {
      matcher.StartSubscriber(sample[i].subscriber);
      ++segment;
    }
    clock.Set(sample[i].time);
    const ShapeCode* shape = matcher.Match(sample[i], clock);
    if (shape == nullptr) continue;
    for (const SlotCode& code : shape->slots) {
      const std::string_view text = matcher.text(code.step);

      const uint64_t value = code.word ? Fingerprint(text) : matcher.value(code.step);
      Changes& slot = slots[code.index];
      const bool again = std::exchange(slot.last_segment, segment) == segment;
      slot.chances += again;
      slot.changes += std::exchange(slot.last_value, value) != value && again;
      if (!code.word || text.empty() || text.size() > kLongestWord) continue;
      WordUse& use = uses.try_emplace(std::string(text), WordUse{code.column}).first->second;
      ++use.count;
      use.segments += std::exchange(use.last_segment, segment) != segment;
    }
  }
  for (const ShapeCode& shape : book.shapes) MarkSteady(shape, slots, model.shapes[shape.index]);
  model.words = SharedWords(uses);
}

}  // namespace cdrstore::pack
