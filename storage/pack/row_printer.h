#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "record/row.h"
#include "storage/pack/backdrop.h"
#include "storage/pack/context.h"
#include "storage/pack/segment.h"

namespace cdrstore::pack {

// Rebuilds the rows of a pack's segments: the inverse of RowSplitter. It holds only buffers between
// packs, so one can serve any model.
class RowPrinter {
 public:
  // Forgets all rows. `bytes` is what the pack says that they add up to.
  void StartPack(const Codebook& book, size_t bytes);
  // `text` is the segment's share, padded, and must last as long as the rows. Throws kDamaged.
  void StartSegment(const Segment& segment, std::string_view text);
  // Adds up to `count` of the segment's rows. Throws kDamaged.
  void PrintRows(size_t count);

  size_t rows_left() const { return segment_rows_ - segment_rows_printed_; }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  uint64_t Read(BinReader& numbers, const SlotCode& slot);

  char* PrintWord(char* out, uint64_t number);
  char* PrintStep(BinReader& numbers, const StepCode& code, char* out);
  BinReader RenewBackdrop(BinReader numbers, const ShapeCode& shape);
  void PrintShape(BinReader& numbers, uint64_t kind, Row& row);
  char* ApplyPatches(char delimiter, char* start, char* end);

  const Codebook* book_ = nullptr;
  Context context_;
  uint64_t segment_ = 0;
  std::vector<Backdrop> backdrops_;
  size_t segment_rows_ = 0;
  size_t segment_rows_printed_ = 0;
  Scratch number_bytes_;
  std::optional<BinReader> numbers_;
  ByteReader text_{std::string_view()};
  std::vector<std::string_view> new_words_;
  std::array<std::string_view, kMaxSteps + 1> printed_;  // The subscriber, then each step's.
  std::string patched_;
  Scratch output_;
  char* out_ = nullptr;
  const char* limit_ = nullptr;
  std::vector<Row> rows_;
};

}  // namespace cdrstore::pack
