#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "config/storage_settings.h"

// What the column packs of one run have in common, as it is stored. docs/pack-format.md tells the
// whole story. Every number and enumerator here is part of the stored format.
namespace cdrstore::pack {

inline constexpr std::string_view kDelimiters = "|,\t;^~#\x01\x1f ";
inline constexpr size_t kMaxLiteral = 32;  // Also the most that a kCopy step copies.
inline constexpr size_t kMaxDigits = 18;
inline constexpr size_t kMaxHexDigits = 16;
inline constexpr size_t kMaxShapes = 128;
inline constexpr size_t kMaxSteps = 512;  // In one shape.
inline constexpr size_t kMaxSlots = 4096;
inline constexpr size_t kMaxBins = 128;  // In one slot.
inline constexpr size_t kMaxKnots = 1024;
inline constexpr size_t kMaxWords = 16384;
inline constexpr size_t kHistorySize = 256;
inline constexpr int kStateBits = 8;
inline constexpr uint32_t kStates = 1U << kStateBits;

// The value of a slot that prints nothing.
inline constexpr uint64_t kAbsent = uint64_t{1} << 63;

enum class Form : uint8_t {
  kNothing,
  kCopy,  // The subscriber if `argument` is 0, or else what step `argument` - 1 printed.
  kTime,  // `width` bytes, from byte `argument` on, of the row's "YYYYMMDDhhmmss00hh:mm:ss".
  // The rest print the value of a slot.
  kFixed,     // `width` digits.
  kPlain,     // An integer, perhaps negative.
  kDigits,    // A natural number after as many zeros as its bits 60 to 62 say.
  kDecimal,   // An integer with a point before its last `width` digits.
  kLowerHex,  // `width` hexadecimal digits, or without leading zeros if that is 0.
  kUpperHex,
  kMoment,  // Seconds after the row's time, printed as a time by `pattern`.
  kText,    // The number of a word, which holds neither the delimiter nor the byte `argument`.
};

inline bool HasSlot(Form form) { return form >= Form::kFixed; }

// Constant text, then something that varies.
struct Step {
  std::string literal;
  Form form = Form::kNothing;
  uint8_t width = 0;
  uint16_t argument = 0;
  std::string pattern;  // Bytes below 14 stand for that digit of YYYYMMDDhhmmss.
  bool steady = false;  // Its slot seldom changes for a subscriber, and is coded only if one does.

  static auto Fields(auto& self) {
    return std::tie(self.literal, self.form, self.width, self.argument, self.pattern, self.steady);
  }
};

// The template of one type's records with one number of fields. It prints a record followed by
// one more delimiter, so that every field ends alike.
struct Shape {
  std::string type;
  char delimiter = '|';
  std::vector<Step> steps;

  static auto Fields(auto& self) { return std::tie(self.type, self.delimiter, self.steps); }
};

// The numbers that encoder and decoder both know, and predict from.
using Register = uint16_t;
inline constexpr Register kZeroRegister = 0;
inline constexpr Register kGuessRegister = 1;
inline constexpr Register kNewWordRegister = 2;  // The first word number not yet given out.
inline constexpr Register kSubscriberRegister = 3;
inline constexpr Register kTimeRegister = 4;
inline constexpr Register kMinusTimeRegister = 5;
inline constexpr Register kGapRegister = 6;    // Seconds since the previous row.
inline constexpr Register kDateRegister = 7;   // YYYYMMDD.
inline constexpr Register kClockRegister = 8;  // Seconds since midnight.
inline constexpr Register kFixedRegisters = 9;
// The last value of a slot, and of any slot of a column.
constexpr Register SlotRegister(size_t slot) { return kFixedRegisters + 2 * slot; }
constexpr Register ColumnRegister(size_t column) { return kFixedRegisters + 2 * column + 1; }

// What a coded number is added to.
enum class Way : uint8_t {
  kAbsolute,
  kGuess,
  kNewWord,
  kEcho,
  kRecent,  // Nothing: the number is a place in the column's history.
};
inline constexpr size_t kWays = 5;

// The 2^bits numbers from `low` on, taken as equally likely. The bins of a slot are sorted by way
// and then by `low`, except that the last of each way catches what the others miss.
struct Bin {
  Way way = Way::kAbsolute;
  uint8_t bits = 0;
  uint16_t weight = 0;  // Its probability, out of kStates.
  int64_t low = 0;

  static auto Fields(auto& self) { return std::tie(self.way, self.bits, self.weight, self.low); }
};

// base + f(factor), where f joins the knots by straight lines and has `slope` beyond them.
struct Formula {
  Register base = kZeroRegister;
  Register factor = kZeroRegister;
  int64_t slope = 0;           // In units of 2^-32.
  int64_t origin = 0;          // Where the first knot is.
  uint8_t spacing = 0;         // Knots are 2^spacing apart.
  std::vector<int64_t> rises;  // Each knot's height above the one before.

  static auto Fields(auto& self) {
    return std::tie(self.base, self.factor, self.slope, self.origin, self.spacing, self.rises);
  }
};

// How one varying number is predicted and coded.
struct Slot {
  uint16_t column = 0;  // The first slot, of any shape, that is at the same place in its record.
  Register echo = kGuessRegister;  // One that the value often equals; this default means none.
  bool history = false;            // Whether a subscriber comes back to earlier values.
  Formula guess;
  std::vector<Bin> bins;

  static auto Fields(auto& self) {
    return std::tie(self.column, self.echo, self.history, self.guess, self.bins);
  }
};

// Every row begins with a kind, one of the two gaps, and a load.
inline constexpr size_t kKindSlot = 0;
inline constexpr size_t kFirstGapSlot = 1;
inline constexpr size_t kGapSlot = 2;
inline constexpr size_t kLoadSlot = 3;
inline constexpr size_t kHeadSlots = 4;

inline constexpr uint64_t kRawKind = 0;     // Type and text are spelled out.
inline constexpr uint64_t kRepeatKind = 1;  // They are those of the previous row.
// How a row that has a shape differs from the subscriber's last of that shape.
enum class Change : uint8_t {
  kUsual,    // Only in lively slots. If there is no such row, steady slots are coded as well.
  kSteady,   // In steady slots too.
  kPatched,  // Likewise, and some fields do not fit the template.
};
inline constexpr uint64_t kFirstShapeKind = 2;
inline constexpr uint64_t kKindsPerShape = 3;
constexpr uint64_t ShapeKind(size_t shape, Change change) {
  return kFirstShapeKind + kKindsPerShape * shape + static_cast<uint64_t>(change);
}

struct Model {
  PackCodec codec = PackCodec::kZstd;
  int64_t epoch = 0;  // What a subscriber's first gap counts from.
  std::vector<Shape> shapes;
  std::vector<Slot> slots;  // The head slots, then each shape's in the order of CodingOrder.
  std::vector<std::string> words;

  static auto Fields(auto& self) {
    return std::tie(self.codec, self.epoch, self.shapes, self.slots, self.words);
  }
};

// The steps that have a slot: the steady ones, then the lively ones.
std::vector<uint16_t> CodingOrder(const Shape& shape);

std::string SaveModel(const Model& model);
// Throws kDamaged unless the model is of a known version and safe to run.
Model LoadModel(std::string_view bytes);

// Throws kDamaged.
[[noreturn]] void FailDamaged();

inline void Require(bool sound) {
  if (!sound) [[unlikely]]
    FailDamaged();
}

}  // namespace cdrstore::pack
