#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ingest/round.h"
#include "ingest/verdict.h"

namespace cdrstore {

// The latest files, loaded now or once, that have the names of a round's files. An upload that
// broke off and the whole one that is sent after it, or before it, must not both count.
class Namesakes {
 public:
  // Sets the files' `prefixes`.
  Namesakes(const Ledger& ledger, std::span<RoundFile> files);

  // Once a file is read. Refuses it if it is the start of a loaded one, cut off in a line.
  Candidate Compare(RoundFile& file, const IngestSettings& settings) const;

 private:
  std::map<std::string, std::vector<LoadId>> ids_;  // By name, newest first.
  std::map<LoadId, LedgerEntry> entries_;
};

}  // namespace cdrstore
