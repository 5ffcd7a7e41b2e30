#include "service/withdraw.h"

#include <set>

#include "ingest/ledger_lookup.h"

namespace cdrstore {

std::vector<LoadId> Withdraw(Store& store, std::span<const LoadId> ids, const std::string& actor,
                             const std::string& reason) {
  std::set<LoadId> removed;
  store.Commit(nullptr, [&](const Ledger& ledger) {
    removed.clear();
    for (const LoadId id : ids) {
      const LedgerEntry entry = RequireEntry(ledger, id);
      if (entry.state == LoadState::kRepeat) {
        throw Error(ErrorKind::kFailed, "file {} is a repeat; its records are those of file {}", id,
                    entry.repeat_of);
      }
      if (entry.state != LoadState::kLoaded) {
        throw Error(ErrorKind::kFailed, "file {} is {}, and only a loaded file can be withdrawn",
                    id, StateName(entry.state));
      }
      for (const LoadId part : WithItsRetries(ledger, entry)) removed.insert(part);
    }
    Change change{.actor = actor};
    for (const LoadId id : removed) change.removed.push_back({id, reason});
    return change;
  });
  return {removed.begin(), removed.end()};
}

}  // namespace cdrstore
