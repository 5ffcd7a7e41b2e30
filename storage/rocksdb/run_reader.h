#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/engine.h"
#include "storage/rocksdb/run.h"

// Cursors over runs, which must outlive them.
namespace cdrstore {

std::unique_ptr<RowCursor> ReadSubscriber(const Runs& runs, const SubscriberRange& range);

// The subscribers from `first` to just before `end`, in row-key order. Empty means unbounded.
struct SubscriberSpan {
  std::string first;
  std::string end;
};

std::unique_ptr<RowCursor> ReadSpan(const Runs& runs, const SubscriberSpan& span);

// At most `parts` spans that cover everything, with about as many rows in each.
std::vector<SubscriberSpan> Divide(const Runs& runs, size_t parts);

}  // namespace cdrstore
