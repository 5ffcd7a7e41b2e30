#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "storage/pack/pack_format.h"
#include "storage/pack/row_matcher.h"
#include "storage/pack/training/predictors.h"
#include "storage/pack/training/templates.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kLeastShapeRows = 6;
constexpr size_t kMostPlanningRows = 600;
constexpr size_t kLongestWord = 256;
constexpr size_t kMostWordBytes = size_t{256} << 10;

// Records of one type and number of fields.
struct Family {
  char delimiter;
  std::vector<const Row*> rows;
};

// The likeliest candidate that a text has several of, or else its most frequent. Spaces come last
// because they also pad fields.
char DelimiterOf(std::string_view text) {
  char best = kDelimiters.front();
  size_t most = 0;
  for (const char candidate : kDelimiters) {
    if (most >= 8 || (candidate == ' ' && most >= 2)) break;
    if (const size_t count = CountByte(text, candidate); count > most) {
      best = candidate;
      most = count;
    }
  }
  return best;
}

// The largest first.
std::vector<Family> FindFamilies(std::span<const Row> sample) {
  std::map<std::tuple<size_t, char, std::string_view>, std::vector<const Row*>> by_shape;
  for (const Row& row : sample) {
    const char delimiter = DelimiterOf(row.text);
    by_shape[{CountByte(row.text, delimiter), delimiter, row.type}].push_back(&row);
  }
  std::vector<Family> families;
  for (auto& [key, rows] : by_shape) {
    if (rows.size() >= kLeastShapeRows) families.push_back({std::get<char>(key), std::move(rows)});
  }
  std::stable_sort(families.begin(), families.end(), [](const Family& left, const Family& right) {
    return left.rows.size() > right.rows.size();
  });
  return families;
}

void AddShapes(std::span<const Row> sample, Model& model) {
  // Slots share a column when they are at the same place in their records, and of a like form.
  std::map<std::tuple<char, size_t, size_t, bool>, uint16_t> columns;
  for (Family& family : FindFamilies(sample)) {
    std::vector<const Row*>& rows = family.rows;
    const size_t kept = std::min(rows.size(), kMostPlanningRows);
    for (size_t i = 0; i < kept; ++i) rows[i] = rows[i * rows.size() / kept];
    const Shape shape = PlanShape(std::span(rows).first(kept), family.delimiter);
    if (shape.steps.size() > kMaxSteps) continue;
    if (model.shapes.size() == kMaxShapes || model.slots.size() + shape.steps.size() > kMaxSlots) {
      return;
    }
    size_t field = 0;
    size_t part = 0;
    for (const Step& step : shape.steps) {
      const size_t passed = CountByte(step.literal, shape.delimiter);
      field += passed;
      if (passed > 0) part = 0;
      if (!HasSlot(step.form)) continue;
      const std::tuple place(shape.delimiter, field, part++, step.form == Form::kText);
      model.slots.push_back({columns.emplace(place, model.slots.size()).first->second});
    }
    model.shapes.push_back(shape);
  }
}

// The words that several segments have. Each column's are together, the most frequent first, so
// that their numbers fall into few bins.
void AddWords(std::span<const Row> sample, Model& model) {
  struct Use {
    Register column;
    size_t count = 0;
    size_t segments = 0;
    size_t last_segment = 0;
  };
  const Codebook book(model);
  RowMatcher matcher(book);
  RowClock clock;
  std::unordered_map<std::string, Use> uses;
  size_t segment = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    segment += StartsSegment(sample, i);
    clock.Set(sample[i].time);
    const ShapeCode* shape = matcher.Match(sample[i], clock);
    if (shape == nullptr) continue;
    for (const size_t step : shape->slot_steps) {
      const StepCode& code = shape->steps[step];
      const std::string_view word = matcher.text(step);
      if (code.step.form != Form::kText || word.empty() || word.size() > kLongestWord) continue;
      Use& use = uses.try_emplace(std::string(word), Use{code.slot->column}).first->second;
      ++use.count;
      use.segments += std::exchange(use.last_segment, segment) != segment;
    }
  }
  std::vector<std::tuple<Register, int64_t, std::string_view>> shared;
  for (const auto& [word, use] : uses) {
    if (use.segments > 1) shared.emplace_back(use.column, -static_cast<int64_t>(use.count), word);
  }
  std::sort(shared.begin(), shared.end());
  size_t bytes = 0;
  for (const auto& [column, rank, word] : shared) {
    bytes += word.size();
    if (bytes <= kMostWordBytes && model.words.size() < kMaxWords) model.words.emplace_back(word);
  }
}

}  // namespace
}  // namespace cdrstore::pack

namespace cdrstore {

std::string TrainPackModel(std::span<const Row> sample, PackCodec codec) {
  pack::Model model{.codec = codec, .epoch = sample.empty() ? 0 : kLatestTime};
  for (const Row& row : sample) model.epoch = std::min(model.epoch, row.time);
  for (uint16_t slot = 0; slot < pack::kHeadSlots; ++slot) model.slots.push_back({slot});
  pack::AddShapes(sample, model);
  pack::AddWords(sample, model);
  pack::TrainSlots(sample, model);
  return pack::SaveModel(model);
}

}  // namespace cdrstore
