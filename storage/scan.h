#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/store.h"

namespace cdrstore {

// Turns an engine's rows into records: only visible ones, and each once.
class RecordCursor final : public RowCursor {
 public:
  RecordCursor(Snapshot snapshot, std::unique_ptr<RowCursor> rows);

  // The row's load is the lowest visible one that brought the record.
  const Row* Next() override;
  // All visible loads that brought the current record, ascending.
  std::span<const LoadId> loads() const { return loads_; }

 private:
  const Row* NextVisible();

  Snapshot snapshot_;
  std::unique_ptr<RowCursor> rows_;
  bool started_ = false;
  const Row* ahead_ = nullptr;
  OwnedRow current_;
  std::vector<LoadId> loads_;
};

// A record's place among those of its subscriber.
struct Position {
  WallTime time = 0;
  std::string type;
  uint64_t fingerprint = 0;

  static Position Of(const Row& row);
};

struct RecordQuery {
  SubscriberRange range;
  std::string type;               // Empty: all types.
  std::optional<Position> after;  // Resume strictly after this, in the range's order.
};

// One subscriber's records across months, opened a month at a time. Expired months have none.
RecordCursor ScanRecords(const Snapshot& snapshot, RecordQuery query);

// All records of a month, in about `parts` cursors that can be read side by side.
std::vector<RecordCursor> ScanMonthRecords(const Snapshot& snapshot, Month month, size_t parts);

}  // namespace cdrstore
