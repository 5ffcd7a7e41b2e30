#include <algorithm>
#include <map>
#include <utility>

#include "record/byte_block.h"
#include "storage/pack/pack_format.h"
#include "storage/pack/training/predictors.h"
#include "storage/pack/training/survey.h"
#include "storage/pack/training/templates.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kLeastShapeRows = 6;
constexpr size_t kMostPlanningRows = 600;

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
  size_t slots = kHeadSlots;
  for (Family& family : FindFamilies(sample)) {
    std::vector<const Row*>& rows = family.rows;
    const size_t kept = std::min(rows.size(), kMostPlanningRows);
    for (size_t i = 0; i < kept; ++i) rows[i] = rows[i * rows.size() / kept];
    Shape shape = PlanShape(std::span(rows).first(kept), family.delimiter);
    if (shape.steps.size() > kMaxSteps) continue;
    slots += CodingOrder(shape).size();
    if (model.shapes.size() == kMaxShapes || slots > kMaxSlots) return;
    model.shapes.push_back(std::move(shape));
  }
}

// Slots share a column when they are at the same place in their records, and both words or not.
void LayOutSlots(Model& model) {
  using Place = std::tuple<char, size_t, size_t, bool>;
  std::map<Place, uint16_t> columns;
  model.slots.clear();
  for (uint16_t slot = 0; slot < kHeadSlots; ++slot) model.slots.push_back({slot});
  for (const Shape& shape : model.shapes) {
    std::vector<Place> places;
    size_t field = 0;
    size_t part = 0;
    for (const Step& step : shape.steps) {
      const size_t passed = CountByte(step.literal, shape.delimiter);
      field += passed;
      if (passed > 0) part = 0;
      places.emplace_back(shape.delimiter, field, part, step.form == Form::kText);
      part += HasSlot(step.form);
    }
    for (const uint16_t step : CodingOrder(shape)) {
      model.slots.push_back({columns.emplace(places[step], model.slots.size()).first->second});
    }
  }
}

}  // namespace
}  // namespace cdrstore::pack

namespace cdrstore {

std::string TrainPackModel(std::span<const Row> sample, PackCodec codec) {
  pack::Model model{.codec = codec, .epoch = sample.empty() ? 0 : kLatestTime};
  for (const Row& row : sample) model.epoch = std::min(model.epoch, row.time);
  pack::AddShapes(sample, model);
  pack::LayOutSlots(model);
  pack::SurveySteps(sample, model);
  pack::LayOutSlots(model);  // Steady slots now come first.
  pack::TrainSlots(sample, model);
  return pack::SaveModel(model);
}

}  // namespace cdrstore
