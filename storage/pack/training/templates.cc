#include "storage/pack/training/templates.h"

#include <utility>

#include "storage/pack/numerals.h"
#include "storage/pack/scratch.h"
#include "storage/pack/training/field_forms.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kMostStepsInField = 12;
constexpr size_t kMostCopySources = 64;

// Works through the records field by field, and through each field from left to right.
class ShapePlanner {
 public:
  ShapePlanner(std::span<const Row* const> rows, char delimiter)
      : shape_{std::string(rows.front()->type), delimiter}, clocks_(rows.size()) {
    for (const Row* row : rows) (padded_ += row->text) += delimiter;
    padded_.append(Scratch::kPadding, '\0');
    sources_.push_back({0});
    size_t offset = 0;
    for (const Row* row : rows) {
      clocks_[lines_.size()].Set(row->time);
      lines_.emplace_back(&padded_[offset], row->text.size() + 1);
      offset += lines_.back().size();
      sources_[0].texts.push_back(row->subscriber);
    }
  }

  Shape Plan() && {
    while (!lines_.front().empty() && shape_.steps.size() <= kMaxSteps) {
      FieldSample field = NextField();
      PlanField(field);
      AddLiteral({&shape_.delimiter, 1});
    }
    AddStep({});
    return std::move(shape_);
  }

 private:
  FieldSample NextField() {
    std::vector<Specimen> specimens;
    specimens.reserve(lines_.size());
    for (std::string_view& line : lines_) {
      size_t size = 0;
      while (line[size] != shape_.delimiter) ++size;
      specimens.push_back({specimens.size(), &clocks_[specimens.size()], line.substr(0, size)});
      line.remove_prefix(size + 1);
    }
    return FieldSample(std::move(specimens));
  }

  void PlanField(FieldSample& field) {
    const size_t first_step = shape_.steps.size();
    const Step whole_text{.form = Form::kText, .argument = static_cast<uint8_t>(shape_.delimiter)};
    for (bool first = true; !IsConstant(field, 0, std::string::npos); first = false) {
      if (const auto copy = FindCopy(field, sources_, 0)) {
        Take(field, *copy);
      } else if (first && IsVocabulary(field)) {
        Take(field, whole_text);
      } else {
        PlanPiece(field);
      }
      if (shape_.steps.size() - first_step >= kMostStepsInField) Take(field, whole_text);
    }
    // Subscriber and date are never constant, whatever a narrow sample suggests.
    const auto rest = [&] { return field.Usual([](const Specimen& s) { return s.rest; }); };
    if (rest().empty()) return;
    auto known = FindCopy(field, std::span(sources_).first(1), 0);
    if (!known) known = FindTimeDigits(field, 0);
    if (known) Take(field, *known);
    AddLiteral(rest());
  }

  void PlanPiece(FieldSample& field) {
    std::optional<Step> step = FindMoment(field);
    if (!step) step = FindTimeDigits(field, 0);
    if (!step) step = FindHex(field);
    if (!step) step = FindNumber(field, sources_);
    const size_t size = step ? step->width : 1;
    if ((!step || step->form == Form::kFixed) && IsConstant(field, 0, size)) {
      AddLiteral(field.Usual([&](const Specimen& s) { return s.rest.substr(0, size); }));
      field.Take([&](const Specimen&) { return size; });
    } else {
      Take(field, step ? *step : FindText(field, shape_.delimiter));
    }
  }

  size_t SizeOf(const Step& step, const Specimen& specimen) const {
    if (step.form == Form::kText) return specimen.rest.find(static_cast<char>(step.argument));
    if (HasSlot(step.form)) return ParseNumeral(step, specimen.rest.data(), *specimen.clock).size;
    if (step.form != Form::kCopy) return step.width;
    const auto source = std::find_if(sources_.begin(), sources_.end(), [&](const CopySource& each) {
      return each.argument == step.argument;
    });
    return source->texts[specimen.line].size();
  }

  void Take(FieldSample& field, const Step& step) {
    CopySource taken{static_cast<uint16_t>(shape_.steps.size() + 1)};
    taken.texts.reserve(lines_.size());
    field.Take([&](const Specimen& specimen) {
      return taken.texts.emplace_back(specimen.rest.substr(0, SizeOf(step, specimen))).size();
    });
    AddStep(step);
    if (!HasSlot(step.form)) return;
    if (sources_.size() == kMostCopySources) sources_.erase(sources_.begin() + 1);
    sources_.push_back(std::move(taken));
  }

  void AddLiteral(std::string_view text) {
    for (const char c : text) {
      if (literal_.size() == kMaxLiteral) AddStep({});
      literal_ += c;
    }
  }

  void AddStep(Step step) {
    step.literal = std::exchange(literal_, {});
    shape_.steps.push_back(std::move(step));
  }

  Shape shape_;
  std::string literal_;  // For the next step.
  std::string padded_;
  std::vector<std::string_view> lines_;  // The fields still to come.
  std::vector<RowClock> clocks_;
  std::vector<CopySource> sources_;
};

}  // namespace

Shape PlanShape(std::span<const Row* const> rows, char delimiter) {
  return ShapePlanner(rows, delimiter).Plan();
}

}  // namespace cdrstore::pack
