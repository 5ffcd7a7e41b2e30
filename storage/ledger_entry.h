#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "record/row.h"
#include "record/splitting.h"

// What the ledger stores. Fields may be appended to these structs, never reordered or removed.
namespace cdrstore {

enum class LoadState : uint8_t { kLoaded, kRepeat, kRefused, kWithdrawn, kReplaced };

std::string_view StateName(LoadState state);
std::optional<LoadState> ParseState(std::string_view name);

// One attempt to load one file. Its rows are visible exactly while its state is kLoaded.
struct LedgerEntry {
  LoadId id = 0;
  std::string name;  // Below the drop directory, or the file's own name.
  std::string hash;  // Of the content.
  uint64_t content_bytes = 0;
  LoadState state = LoadState::kLoaded;
  std::string note;  // Why it was refused, or what deserves a look.
  Splitting splitting;
  int64_t modified_at = 0;  // Unix seconds, as all times here.
  int64_t started_at = 0;
  uint64_t read = 0;
  uint64_t stored = 0;
  uint64_t duplicate = 0;
  uint64_t rejected = 0;
  std::map<Month, uint64_t> stored_by_month;
  // Where the file was left, if absolute. Otherwise where it was put: below ingest.rejects if it
  // was refused or `lines_only`, and else below ingest.archive.
  std::string location;
  LoadId repeat_of = 0;
  LoadId retry_of = 0;
  std::map<std::string, uint64_t> rejected_by_reason;
  std::string rejects_file;  // Holds the rejected lines; below ingest.rejects.
  std::string stamp;         // Size and modification time of the file as it was read.
  bool reused_name = false;  // A loaded file had this name and other content.
  bool lines_only = false;   // It read the rejected lines of `retry_of`, not a whole file.
  bool exported = false;     // Its lines were in the form that `export` writes.
  bool unicode = false;      // It was read as Unicode, whatever encoding its layout names.
  // Of the set of stored records, whatever their order, encoding and line ends.
  uint64_t records_hash = 0;

  // The ledger fills these in from the changes that added and removed the entry.
  int64_t committed_at = 0;
  int64_t removed_at = 0;
  std::string removed_by;
  std::string removed_because;
  std::vector<LoadId> replaced_by;

  static auto Fields(auto& self) {
    return std::tie(self.id, self.name, self.hash, self.content_bytes, self.state, self.note,
                    self.splitting, self.modified_at, self.started_at, self.read, self.stored,
                    self.duplicate, self.rejected, self.stored_by_month, self.location,
                    self.repeat_of, self.retry_of, self.rejected_by_reason, self.rejects_file,
                    self.stamp, self.reused_name, self.lines_only, self.exported, self.unicode,
                    self.records_hash);
  }
};

// Takes a loaded file's records out: a withdrawal, or with `replaced_by` a replacement.
struct Removal {
  LoadId id = 0;
  std::string reason;
  std::vector<LoadId> replaced_by;

  static auto Fields(auto& self) { return std::tie(self.id, self.reason, self.replaced_by); }
};

// One entry of the store's numbered log. All of it takes effect at one moment.
struct Change {
  uint64_t number = 0;  // From 1, without gaps. Store::Commit sets it.
  int64_t time = 0;     // Store::Commit sets it unless it is given.
  std::string actor;
  std::vector<LedgerEntry> added;
  std::vector<Removal> removed;  // Applied after `added`.
  Month expire_before;           // If set, all earlier months are gone for good.
  // Small facts about the whole store. The latest value of a key holds; an empty one erases it.
  std::map<std::string, std::string> properties;

  static auto Fields(auto& self) {
    return std::tie(self.number, self.time, self.actor, self.added, self.removed,
                    self.expire_before, self.properties);
  }
};

}  // namespace cdrstore
