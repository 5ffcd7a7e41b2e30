#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "storage/ledger.h"

namespace cdrstore {

// Those of `ids` that exist. Entries that were committed together are read together.
std::map<LoadId, LedgerEntry> FindEntries(const Ledger& ledger, const std::set<LoadId>& ids);

// Throws kFailed if there is none.
LedgerEntry RequireEntry(const Ledger& ledger, LoadId id);

// `entry` and the loaded retries of its rejected lines, which go wherever it goes.
std::vector<LoadId> WithItsRetries(const Ledger& ledger, const LedgerEntry& entry);

// By name, the latest entry of each of `names` whose location is that name below `folder`.
std::map<std::string, LedgerEntry> EntriesPutIn(const Ledger& ledger, const std::string& folder,
                                                const std::vector<std::string>& names);

}  // namespace cdrstore
