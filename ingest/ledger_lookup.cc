#include "ingest/ledger_lookup.h"

#include <algorithm>

#include "base/error.h"

namespace cdrstore {

std::map<LoadId, LedgerEntry> FindEntries(const Ledger& ledger, const std::set<LoadId>& ids) {
  std::map<LoadId, LedgerEntry> found;
  // A walk over the whole index pays only if it saves reading large changes many times.
  constexpr size_t kFew = 8;
  if (ids.size() <= kFew) {
    for (const LoadId id : ids) {
      if (auto entry = ledger.Find(id)) found[id] = std::move(*entry);
    }
    return found;
  }
  const LoadId lowest = *ids.begin();
  ledger.ForEach(
      [&](const LoadSummary& load) { return load.id >= lowest && ids.contains(load.id); },
      [&](const LedgerEntry& entry) { found[entry.id] = entry; });
  return found;
}

LedgerEntry RequireEntry(const Ledger& ledger, LoadId id) {
  auto entry = ledger.Find(id);
  if (!entry) throw Error(ErrorKind::kFailed, "there is no file {}; `files` lists them", id);
  return std::move(*entry);
}

std::vector<LoadId> WithItsRetries(const Ledger& ledger, const LedgerEntry& entry) {
  std::vector<LoadId> loaded{entry.id};
  if (entry.rejected == 0) return loaded;
  std::set<LoadId> family{entry.id};
  for (const LoadSummary& load : ledger.WithName(entry.name)) {
    if (!family.contains(load.retry_of)) continue;
    family.insert(load.id);
    if (load.state == LoadState::kLoaded) loaded.push_back(load.id);
  }
  return loaded;
}

std::map<std::string, LedgerEntry> EntriesPutIn(const Ledger& ledger, const std::string& folder,
                                                const std::vector<std::string>& names) {
  // A name may have been used very often, but not by many other files since.
  constexpr size_t kLatest = 1024;
  std::map<std::string, std::vector<LoadSummary>> candidates;
  for (const std::string& name : names) candidates[name] = ledger.WithName(name);
  std::map<std::string, LedgerEntry> found;
  for (size_t depth = 1; depth <= kLatest && !candidates.empty(); depth *= 2) {
    std::set<LoadId> ids;
    for (auto& [name, loads] : candidates) {
      for (size_t i = 0; i < depth && !loads.empty(); ++i, loads.pop_back())
        ids.insert(loads.back().id);
    }
    for (auto& [id, entry] : FindEntries(ledger, ids)) {
      if (entry.location != folder + "/" + entry.name) continue;
      candidates.erase(entry.name);
      found[entry.name] = entry;
    }
  }
  return found;
}

}  // namespace cdrstore
