#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/splitting.h"

namespace cdrstore {

// Divides records into fields. It reuses its buffers, so keep one for each Splitting and thread.
class FieldSplitter {
 public:
  enum class Quoting { kSound, kStray, kUnclosed };

  explicit FieldSplitter(const Splitting& splitting);
  FieldSplitter(FieldSplitter&&) noexcept;
  FieldSplitter& operator=(FieldSplitter&&) noexcept;
  ~FieldSplitter();

  // The values of the first `limit` fields, or of all if there are fewer, without their quotes.
  // The terminator is no field. Valid until the next call, and for as long as `record`.
  std::span<const std::string_view> Split(std::string_view record, size_t limit = SIZE_MAX);

  // Of the last Split, which gave no fields unless this is kSound. Stored records always are.
  Quoting quoting() const { return quoting_; }

 private:
  class QuotedReader;

  std::string_view WithoutTerminator(std::string_view record) const;

  std::string delimiter_;
  std::string quote_;
  std::string terminator_;
  std::vector<std::string_view> fields_;
  std::unique_ptr<QuotedReader> quoted_;
  Quoting quoting_ = Quoting::kSound;
};

}  // namespace cdrstore
