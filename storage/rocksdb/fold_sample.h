#pragma once

#include <deque>

#include "storage/load_table.h"
#include "storage/rocksdb/run.h"

namespace cdrstore {

// A few thousand rows to train a model on: stretches of neighbours, from all over the subscribers
// and the period of `runs`. Only visible rows, so that no withdrawn text lives on in the model.
std::deque<OwnedRow> SampleRuns(const Runs& runs, uint64_t total_rows, const LoadTable& loads);

}  // namespace cdrstore
