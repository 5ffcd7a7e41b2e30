#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "storage/pack/bin_coder.h"
#include "storage/pack/curve.h"
#include "storage/pack/model.h"
#include "storage/pack/scratch.h"

namespace cdrstore::pack {

struct SlotCode {
  static constexpr uint16_t kNoHistory = 0xffff;

  uint64_t Guess(const uint64_t* registers) const {
    return registers[base] + (factor == kZeroRegister ? 0 : curve.At(registers[factor]));
  }

  uint16_t index;
  Register own;
  Register column;
  Register echo;
  Register base;
  Register factor;
  uint16_t history = kNoHistory;
  uint16_t step = 0;
  bool word = false;
  Curve curve;
  BinTable table;
};

struct StepCode {
  const SlotCode* slot = nullptr;
  uint16_t index = 0;
  bool lively = false;  // It prints no part of a Backdrop. Always true of the last step.

  Step step;
  std::array<char, kMaxLiteral> literal{};  // Padded.
};

struct ShapeCode {
  // Where in the template a field's closing delimiter is.
  struct FieldEnd {
    size_t step;
    size_t offset;  // In that step's literal.

    auto operator<=>(const FieldEnd&) const = default;
  };

  size_t index;
  std::string type;
  char delimiter;
  std::vector<StepCode> steps;
  std::vector<StepCode> lively_steps;
  std::span<const SlotCode> slots;
  std::span<const SlotCode> lively_slots;
  std::vector<FieldEnd> field_ends;
};

// A model laid out for speed. It never changes, so any number of threads may share it.
struct Codebook {
  explicit Codebook(const Model& model);
  Codebook(const Codebook&) = delete;
  Codebook& operator=(const Codebook&) = delete;

  // The number of a word of the model, given its Fingerprint.
  std::optional<uint64_t> FindWord(std::string_view word, uint64_t hash) const;

  PackCodec codec;
  int64_t epoch;
  std::vector<SlotCode> slots;
  std::vector<ShapeCode> shapes;
  std::vector<std::string_view> words;  // Padded.
  size_t histories = 0;

 private:
  void AddSlots(const Model& model);
  void AddShapes(const Model& model);
  void AddWords(const Model& model);

  Scratch word_bytes_;
  std::vector<uint16_t> word_table_;  // Open addressing: a word's number plus one, or 0.
};

}  // namespace cdrstore::pack
