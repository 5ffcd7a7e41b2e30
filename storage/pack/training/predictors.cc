#include "storage/pack/training/predictors.h"

#include <cmath>

#include "storage/pack/row_splitter.h"
#include "storage/pack/training/bins.h"
#include "storage/pack/training/formulas.h"

namespace cdrstore::pack {
namespace {

constexpr size_t kMostSlotSources = 24;
constexpr std::array kRowRegisters = {kSubscriberRegister,    kTimeRegister, kMinusTimeRegister,
                                      kGapRegister,           kDateRegister, kClockRegister,
                                      SlotRegister(kLoadSlot)};

// What happened at one slot, each time that the sample came by it.
struct Observations {
  Series values;
  Series own_before;
  Series column_before;
  std::vector<uint32_t> segments;
  std::vector<uint32_t> codable;  // The times when it was neither absent nor a new word.
  std::vector<Series> known;      // For the first slot of a Stage, what its `known` registers held.
};

// Slots that are always coded together: a head slot, or a shape's steady or lively slots.
struct Stage {
  size_t first;
  std::vector<Register> known{kRowRegisters.begin(), kRowRegisters.end()};
};

// Calls `observe(context, slot, value, explanation, segment)` as an encoder would code each value.
template <typename Observe>
void Rehearse(std::span<const Row> sample, const Model& model, Observe observe) {
  const Codebook book(model);
  RowSplitter splitter(book);
  uint32_t segment = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (StartsSegment(sample, i)) {
      splitter.text().clear();
      splitter.StartSubscriber(sample[i].subscriber);
      ++segment;
    }
    splitter.Split(sample[i], [&](const SlotCode& slot, uint64_t value) {
      const Explanation explanation = splitter.Explain(slot, value);
      observe(splitter.context(), slot, value, explanation, segment);
      return explanation.way;
    });
  }
}

std::vector<Stage> StagesBySlot(const Model& model) {
  std::vector<Stage> stages;
  while (stages.size() < kHeadSlots) stages.push_back({stages.size()});
  for (const Shape& shape : model.shapes) {
    const Stage steady{stages.size()};
    Stage lively{stages.size()};
    for (const uint16_t step : CodingOrder(shape)) {
      if (shape.steps[step].steady) {
        if (lively.known.size() < kMostSlotSources)
          lively.known.push_back(SlotRegister(lively.first));
        ++lively.first;
      }
      stages.push_back(shape.steps[step].steady ? steady : lively);
    }
  }
  return stages;
}

std::vector<Observations> Observe(std::span<const Row> sample, const Model& model,
                                  const std::vector<Stage>& stages) {
  std::vector<Observations> all(model.slots.size());
  Rehearse(sample, model,
           [&](const Context& context, const SlotCode& slot, uint64_t value,
               Explanation explanation, uint32_t segment) {
             Observations& seen = all[slot.index];
             if (explanation.way == Way::kGuess) seen.codable.push_back(seen.values.size());
             seen.values.push_back(value);
             seen.own_before.push_back(context.registers[slot.own]);
             seen.column_before.push_back(context.registers[slot.column]);
             seen.segments.push_back(segment);
             const Stage& stage = stages[slot.index];
             if (stage.first != slot.index) return;
             seen.known.resize(stage.known.size());
             for (size_t i = 0; i < stage.known.size(); ++i) {
               seen.known[i].push_back(context.registers[stage.known[i]]);
             }
           });
  return all;
}

// Chooses among a formula alone, with an echo, and with a history.
class SlotTrainer {
 public:
  SlotTrainer(const std::vector<Observations>& all, size_t index, const Stage& stage, Slot& slot)
      : seen_(all[index]), slot_(slot), total_(static_cast<double>(seen_.codable.size())) {
    const size_t first = stage.first;
    for (size_t i = 0; i < all[first].known.size(); ++i) {
      sources_.push_back({stage.known[i], &all[first].known[i]});
    }
    for (size_t i = std::max(first + kMostSlotSources, index) - kMostSlotSources; i < index; ++i) {
      sources_.push_back({SlotRegister(i), &all[i].values});
    }
    previous_ = {{{ColumnRegister(slot.column), &seen_.column_before},
                  {SlotRegister(index), &seen_.own_before}}};
  }

  void Train() {
    if (seen_.codable.empty()) return;
    const Remainder all{seen_.codable};
    const Remainder unechoed = WithEcho();
    // A sample has few subscribers, so a formula could learn by heart what each keeps repeating.
    const bool repeats = unechoed.echo == previous_[0].name || unechoed.echo == previous_[1].name;
    if (Share(unechoed.rows.size()) > (repeats ? 0.5 : 0.05)) Consider(all, 0);
    if (Share(unechoed.rows.size()) < 0.9) Consider(unechoed, 0.1);
    if (best_bits_ < 1) return;
    const Remainder novel = WithHistory(Share(unechoed.rows.size()) < 0.6 ? unechoed : all);
    if (novel.history) Consider(novel, 0.5);
  }

 private:
  // The rows that are left to a formula, and what the others cost.
  struct Remainder {
    std::vector<uint32_t> rows;
    double bits = 0;
    Register echo = kGuessRegister;
    bool history = false;
  };

  double Share(size_t count) const { return static_cast<double>(count) / total_; }

  // What it costs, over all rows, to say that `count` of them take one way.
  double WayBits(size_t count) const {
    return count == 0 ? 0 : -Share(count) * std::log2(Share(count));
  }

  void Consider(const Remainder& remainder, double handicap) {
    FittedFormula fitted = FitFormula(seen_.values, remainder.rows, sources_, previous_);
    const size_t count = remainder.rows.size();
    const double bits = remainder.bits + WayBits(count) + Share(count) * fitted.bits + handicap;
    if (bits >= best_bits_) return;
    best_bits_ = bits;
    slot_.echo = remainder.echo;
    slot_.history = remainder.history;
    slot_.guess = std::move(fitted.formula);
  }

  Remainder WithEcho() const {
    const Series zeros(seen_.values.size());
    Source best{kZeroRegister, &zeros};
    size_t most = 0;
    const auto count_hits = [&](const Source& source) {
      size_t hits = 0;
      const size_t stride = seen_.codable.size() / 512 + 1;
      for (size_t i = 0; i < seen_.codable.size(); i += stride) {
        hits += (*source.values)[seen_.codable[i]] == seen_.values[seen_.codable[i]];
      }
      if (hits > most) best = source;
      most = std::max(most, hits);
    };
    count_hits(best);
    for (const Source& source : previous_) count_hits(source);
    for (const Source& source : sources_) count_hits(source);
    Remainder remainder{.echo = best.name};
    for (const uint32_t row : seen_.codable) {
      if ((*best.values)[row] != seen_.values[row]) remainder.rows.push_back(row);
    }
    remainder.bits = WayBits(seen_.codable.size() - remainder.rows.size());
    return remainder;
  }

  Remainder WithHistory(const Remainder& before) const {
    Remainder remainder{.echo = before.echo};
    std::vector<int64_t> places;
    Series history;
    // New words are not among the rows, but do enter the history.
    auto next = before.rows.begin();
    for (uint32_t row = 0; next != before.rows.end(); ++row) {
      if (row > 0 && seen_.segments[row] != seen_.segments[row - 1]) history.clear();
      const auto found = std::find(history.begin(), history.end(), seen_.values[row]);
      const bool known = found != history.end();
      if (row == *next) {
        known ? places.push_back(found - history.begin()) : remainder.rows.push_back(row);
        ++next;
      }
      if (!known && history.size() < kHistorySize / 2) history.push_back(seen_.values[row]);
    }
    const size_t hits = places.size();
    remainder.history = Share(hits) > 0.1;
    if (!remainder.history) return remainder;
    const size_t stride = hits / 256 + 1;
    for (size_t i = 0; i < hits / stride; ++i) places[i] = places[i * stride];
    places.resize(hits / stride);
    remainder.bits = before.bits + WayBits(hits) + Share(hits) * EstimateBits(std::move(places));
    return remainder;
  }

  const Observations& seen_;
  Slot& slot_;
  double total_;
  std::vector<Source> sources_;
  std::array<Source, 2> previous_{};
  double best_bits_ = 1e9;
};

}  // namespace

bool StartsSegment(std::span<const Row> sample, size_t index) {
  constexpr size_t kLongestSegment = 1024;
  return index % kLongestSegment == 0 || sample[index].subscriber != sample[index - 1].subscriber;
}

void TrainSlots(std::span<const Row> sample, Model& model) {
  const std::vector<Stage> stages = StagesBySlot(model);
  const std::vector<Observations> all = Observe(sample, model, stages);
  // The gaps are left as they are: a formula for them would only learn the sample's stretches.
  for (size_t i = 0; i < model.slots.size(); ++i) {
    if (i == kFirstGapSlot || i == kGapSlot) continue;
    SlotTrainer(all, i, stages[i], model.slots[i]).Train();
  }
  std::vector<NumbersByWay> numbers(model.slots.size());
  std::vector<uint64_t> largest(model.slots.size());
  Rehearse(
      sample, model,
      [&](const Context&, const SlotCode& slot, uint64_t value, Explanation explanation, uint32_t) {
        numbers[slot.index][static_cast<size_t>(explanation.way)].push_back(
            static_cast<int64_t>(explanation.number));
        if (value != kAbsent) largest[slot.index] = std::max(largest[slot.index], value);
      });
  for (size_t i = 0; i < model.slots.size(); ++i) {
    model.slots[i].bins = ChooseBins(std::move(numbers[i]), largest[i]);
  }
}

}  // namespace cdrstore::pack
