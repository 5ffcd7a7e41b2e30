#pragma once

#include <memory>
#include <vector>

#include "record/row.h"

namespace cdrstore {

// A stream of rows. Used by one thread at a time; may block on the disk or the network.
class RowCursor {
 public:
  virtual ~RowCursor() = default;

  // The next row, valid until the next call, or null at the end. A cursor that cannot go on
  // throws; it never ends early.
  virtual const Row* Next() = 0;
};

// Merges cursors that are each sorted by CompareRows (or its reverse) into one that is.
std::unique_ptr<RowCursor> MergeCursors(std::vector<std::unique_ptr<RowCursor>> cursors,
                                        Order order);

}  // namespace cdrstore
