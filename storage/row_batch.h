#pragma once

#include <cstddef>
#include <map>
#include <memory>

#include "storage/row_cursor.h"

namespace cdrstore {

// Rows of any months and loads, collected in a fixed amount of memory and then sorted. Larger
// batches load and query faster, and a batch that is used again costs no page faults. Not
// thread-safe: each loading thread fills its own.
class RowBatch {
 public:
  // Memory is touched only as it fills. At least 1 MiB, and at most 4 GiB is used.
  explicit RowBatch(size_t capacity_bytes);
  ~RowBatch();

  // Copies the row, which must be within the limits of row.h. False if the batch is full.
  [[nodiscard]] bool Add(const Row& row);
  // Forgets the rows of a load that will not be committed, to save writing them.
  void Discard(LoadId load);
  void Clear();
  bool empty() const;

  // A cursor for each month, in CompareRows order, valid until the batch changes.
  std::map<Month, std::unique_ptr<RowCursor>> Sort();

 private:
  struct Rows;
  std::unique_ptr<Rows> rows_;
};

}  // namespace cdrstore
