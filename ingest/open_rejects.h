#pragma once

#include <cstdint>
#include <vector>

#include "storage/ledger.h"

namespace cdrstore {

// Whether it is a refused file, or a loaded one with rejected lines.
bool HasRejects(const LoadSummary& load);

// The loads that wait for an operator, oldest first: refused files, and loaded files with
// rejected lines, that were neither retried nor dismissed. It reads no entry from the log.
std::vector<LoadSummary> OpenRejectSummaries(const Ledger& ledger);

// The newest `limit` of them in full, oldest first. A refused file's reason is its `note`, and
// lines are counted in `rejected_by_reason`; neither holds anything of a record.
std::vector<LedgerEntry> OpenRejects(const Ledger& ledger, size_t limit = SIZE_MAX);

}  // namespace cdrstore
