#include "ingest/open_rejects.h"

#include <algorithm>
#include <set>

#include "ingest/ledger_lookup.h"

namespace cdrstore {

bool HasRejects(const LoadSummary& load) {
  return load.state == LoadState::kRefused ||
         (load.state == LoadState::kLoaded && load.rejected > 0);
}

std::vector<LoadSummary> OpenRejectSummaries(const Ledger& ledger) {
  std::set<LoadId> retried;
  std::vector<LoadSummary> open = ledger.Summaries([&](const LoadSummary& load) {
    if (load.retry_of != 0) retried.insert(load.retry_of);
    return HasRejects(load);
  });
  std::erase_if(open, [&](const LoadSummary& load) { return retried.contains(load.id); });
  return open;
}

std::vector<LedgerEntry> OpenRejects(const Ledger& ledger, size_t limit) {
  const std::vector<LoadSummary> open = OpenRejectSummaries(ledger);
  std::set<LoadId> ids;
  for (size_t i = open.size() - std::min(limit, open.size()); i < open.size(); ++i) {
    ids.insert(open[i].id);
  }
  std::vector<LedgerEntry> entries;
  for (auto& [id, entry] : FindEntries(ledger, ids)) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace cdrstore
