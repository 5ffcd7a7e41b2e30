#pragma once

#include <span>
#include <vector>

#include "ingest/loader.h"
#include "storage/ledger.h"

namespace cdrstore {

// A file that was read, and how it relates to the loaded files of its name.
struct Candidate {
  LedgerEntry entry;
  SameName same_name = SameName::kAdd;
  std::vector<const LedgerEntry*> extended;  // Its content starts with the whole of each.
  // The latest, loaded or not, that had the very same records, be it with other line ends.
  const LedgerEntry* twin = nullptr;
  LoadId newest_compared = 0;  // No file of its name was newer when it was read.
};

// Makes an entry a repeat or a refusal on account of the load `original`.
void HoldNoRecords(LedgerEntry& entry, LoadState state, LoadId original, std::string note);

// Whether content with this entry's hash could still be loaded, were it committed now or later.
bool MayBeNew(const LedgerEntry& entry, const Ledger& ledger);

// The change that commits a round: which files load, repeat or are refused, and which they replace.
// Throws kFailed if a replacement or retry cannot be done, and kUnavailable if the files have to be
// read again.
Change DecideRound(std::span<const Candidate> candidates, const LoadOptions& options,
                   const Ledger& ledger);

// Throws kFailed unless `parent` still has rejects that wait for a retry.
void RequireOpenReject(const Ledger& ledger, const std::string& name, LoadId parent);

}  // namespace cdrstore
