#include "ingest/verdict.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "ingest/ledger_lookup.h"
#include "ingest/open_rejects.h"

namespace cdrstore {
namespace {

// A file that stored nothing says nothing about its next try, unless its rejects were retried.
bool BroughtRecords(const LoadSummary& load, const Ledger& ledger) {
  if (load.state == LoadState::kRepeat || load.state == LoadState::kRefused) return false;
  if (load.stored > 0 || load.rejected == 0) return load.stored > 0;
  std::set<LoadId> family{load.id};
  for (const LoadSummary& later : ledger.WithName(load.name)) {
    if (!family.contains(later.retry_of)) continue;
    if (later.stored > 0) return true;
    family.insert(later.id);
  }
  return false;
}

std::vector<LoadSummary> EarlierCopies(const LedgerEntry& entry, const Ledger& ledger) {
  if (entry.read == 0 || entry.lines_only) return {};
  std::vector<LoadSummary> copies = ledger.WithHash(entry.hash);
  std::erase_if(copies, [&](const LoadSummary& load) { return !BroughtRecords(load, ledger); });
  return copies;
}

class RoundJudge {
 public:
  RoundJudge(const LoadOptions& options, const Ledger& ledger)
      : options_(options), ledger_(ledger), change_{.actor = options.actor} {
    for (const LoadId id : options.replace) {
      const LedgerEntry old = RequireEntry(ledger, id);
      if (old.state != LoadState::kLoaded) {
        throw Error(ErrorKind::kFailed, "file {} is {}, and only a loaded file can be replaced", id,
                    StateName(old.state));
      }
      for (const LoadId part : WithItsRetries(ledger, old)) removed_[part] = {part, options.reason};
    }
  }

  void Judge(const Candidate& candidate) {
    LedgerEntry& entry = change_.added.emplace_back(candidate.entry);
    if (entry.retry_of != 0) RequireOpenReject(ledger_, entry.name, entry.retry_of);
    if (entry.state == LoadState::kLoaded && candidate.same_name == SameName::kReplace)
      RefuseIfOutdated(entry);
    if (entry.state == LoadState::kLoaded) CompareContent(entry, candidate.twin);
    if (entry.state != LoadState::kRefused) {
      if (!entry.lines_only) CompareName(entry, candidate);
    } else if (entry.lines_only || !options_.replace.empty()) {
      throw Error(ErrorKind::kFailed, "nothing was changed, because {} is refused: {}",
                  Printable(entry.name), entry.note);
    }
  }

  Change Finish() {
    for (auto& [id, removal] : removed_) {
      if (removal.replaced_by.empty()) removal.replaced_by = Successors();
      change_.removed.push_back(removal);
    }
    return std::move(change_);
  }

 private:
  // A refused file that is retried must not replace one that came after it.
  void RefuseIfOutdated(LedgerEntry& entry) const {
    if (entry.retry_of == 0 || entry.lines_only) return;
    std::map<LoadId, LoadId> first_try;
    for (const LoadSummary& load : ledger_.WithName(entry.name)) {
      first_try[load.id] = load.retry_of == 0 ? load.id : first_try[load.retry_of];
      const auto own = first_try.find(entry.retry_of);
      if (load.state == LoadState::kLoaded && load.stored > 0 && own != first_try.end() &&
          first_try[load.id] > own->second) {
        HoldNoRecords(entry, LoadState::kRefused, load.id,
                      fmt::format("file {} has its name and came after it", load.id));
      }
    }
  }

  void CompareContent(LedgerEntry& entry, const LedgerEntry* twin) {
    const auto in_round = new_content_.find(entry.hash);
    LoadId original = in_round != new_content_.end() ? in_round->second : 0;
    std::optional<LoadSummary> gone;
    if (twin != nullptr && twin->state != LoadState::kLoaded)
      gone = {.id = twin->id, .state = twin->state};
    bool replaces_itself = false;
    for (const LoadSummary& copy : EarlierCopies(entry, ledger_)) {
      if (copy.state != LoadState::kLoaded) {
        gone = copy;
      } else if (!removed_.contains(copy.id)) {
        original = copy.id;
      } else if (removed_[copy.id].replaced_by.empty()) {
        replaces_itself = true;
      } else {
        (gone = copy)->state = LoadState::kReplaced;
      }
    }
    if (original != 0) {
      HoldNoRecords(entry, LoadState::kRepeat, original, fmt::format("same as file {}", original));
    } else if (gone && !options_.again && !replaces_itself) {
      HoldNoRecords(entry, LoadState::kRefused, gone->id,
                    fmt::format("same as file {}, which was {}; --again loads it all the same",
                                gone->id, StateName(gone->state)));
    } else if (entry.stored > 0) {
      new_content_[entry.hash] = entry.id;
    }
  }

  void CompareName(LedgerEntry& entry, const Candidate& candidate) {
    const LoadId holder = entry.state == LoadState::kRepeat ? entry.repeat_of : entry.id;
    std::vector<LoadSummary> namesakes = ledger_.WithName(entry.name);
    std::erase_if(namesakes, [](const auto& load) { return load.state != LoadState::kLoaded; });
    if (!namesakes.empty() && namesakes.back().id != candidate.newest_compared &&
        namesakes.back().retry_of == 0) {
      throw Error(ErrorKind::kUnavailable,
                  "another file named {} was loaded or withdrawn meanwhile; try again",
                  Printable(entry.name));
    }
    // A file that brings nothing takes nothing away.
    if (entry.stored > 0 || entry.state == LoadState::kRepeat) {
      for (const LedgerEntry* earlier : candidate.extended) {
        if (earlier->id == holder) continue;
        Replace(WithItsRetries(ledger_, *earlier), holder, "a longer file of its name came");
      }
      if (candidate.same_name == SameName::kReplace) ReplaceNamesakes(namesakes, holder);
    }
    entry.reused_name =
        entry.state == LoadState::kLoaded &&
        std::any_of(namesakes.begin(), namesakes.end(), [&](const LoadSummary& load) {
          return load.stored > 0 && !removed_.contains(load.id);
        });
    if (entry.reused_name) entry.note = "a loaded file has the same name and other content";
  }

  void ReplaceNamesakes(const std::vector<LoadSummary>& namesakes, LoadId holder) {
    std::set<LoadId> kept{holder};
    for (const LoadSummary& load : namesakes) {
      if (kept.contains(load.retry_of)) kept.insert(load.id);
      if (!kept.contains(load.id)) Replace({load.id}, holder, "a new file of its name came");
    }
  }

  void Replace(const std::vector<LoadId>& ids, LoadId holder, const std::string& reason) {
    for (const LoadId id : ids) {
      if (ledger_.loads()->IsVisible(id)) removed_.try_emplace(id, Removal{id, reason, {holder}});
    }
  }

  // The loads that hold the records of an explicit replacement.
  std::vector<LoadId> Successors() const {
    std::vector<LoadId> ids;
    for (const LedgerEntry& entry : change_.added) {
      if (entry.state == LoadState::kRepeat) ids.push_back(entry.repeat_of);
      if (entry.stored > 0) ids.push_back(entry.id);
    }
    if (ids.empty()) {
      throw Error(ErrorKind::kFailed,
                  "nothing was changed, because the new files hold no good records; see "
                  "`load --dry-run`, or use `withdraw`");
    }
    return ids;
  }

  const LoadOptions& options_;
  const Ledger& ledger_;
  Change change_;
  std::map<std::string, LoadId> new_content_;
  std::map<LoadId, Removal> removed_;
};

}  // namespace

void HoldNoRecords(LedgerEntry& entry, LoadState state, LoadId original, std::string note) {
  entry.state = state;
  entry.repeat_of = original;
  entry.note = std::move(note);
  entry.read = entry.stored = entry.duplicate = entry.rejected = 0;
  entry.stored_by_month.clear();
  entry.rejected_by_reason.clear();
  entry.rejects_file.clear();
  entry.records_hash = 0;
}

bool MayBeNew(const LedgerEntry& entry, const Ledger& ledger) {
  return EarlierCopies(entry, ledger).empty();
}

Change DecideRound(std::span<const Candidate> candidates, const LoadOptions& options,
                   const Ledger& ledger) {
  RoundJudge judge(options, ledger);
  for (const Candidate& candidate : candidates) judge.Judge(candidate);
  return judge.Finish();
}

void RequireOpenReject(const Ledger& ledger, const std::string& name, LoadId parent) {
  for (const LoadSummary& load : ledger.WithName(name)) {
    if (load.retry_of == parent) {
      throw Error(ErrorKind::kFailed, "file {} was already retried, as file {}", parent, load.id);
    }
    if (load.id == parent && !HasRejects(load)) {
      throw Error(ErrorKind::kFailed, "file {} ({}) has no rejects to retry", parent,
                  StateName(load.state));
    }
  }
}

}  // namespace cdrstore
