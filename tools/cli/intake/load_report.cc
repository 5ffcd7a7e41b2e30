#include "tools/cli/intake/load_report.h"

#include "base/utf8.h"
#include "config/config.h"

namespace cdrstore {
namespace {

constexpr size_t kMostRemarkBytes = size_t{1} << 20;

}  // namespace

LoadReport::LoadReport(Invocation& invocation)
    : invocation_(invocation),
      clock_(invocation.config->storage.time_zone),
      json_(invocation.out) {}

void LoadReport::Remark(const LedgerEntry& entry, std::string_view text) {
  if (remarks_.size() > kMostRemarkBytes) return;
  remarks_ += fmt::format("file {} ({}): {}\n", entry.id, Legible(entry.name), Legible(text));
  if (remarks_.size() > kMostRemarkBytes) remarks_ += "see `files` for the rest\n";
}

void LoadReport::Add(const Change& change) {
  const IngestSettings& settings = invocation_.config->ingest;
  for (const LedgerEntry& entry : change.added) {
    if (invocation_.arguments.Has("--json")) PrintEntryJson(entry, settings, clock_, json_);
    if (entry.state != LoadState::kLoaded) {
      Remark(entry, fmt::format("{}: {}", StateName(entry.state), entry.note));
    } else if (!entry.note.empty()) {
      Remark(entry, entry.note);
    }
    for (const auto& [reason, lines] : entry.rejected_by_reason) {
      Remark(entry, fmt::format("{} rejected: {}", lines, reason));
    }
    if (entry.rejected > 0)
      Remark(entry, "the lines are in " + (settings.rejects / entry.rejects_file).native());
    ++files_;
    ++by_state_[entry.state];
    sum_.id = entry.id;
    sum_.state = entry.state;
    sum_.read += entry.read;
    sum_.stored += entry.stored;
    sum_.duplicate += entry.duplicate;
    sum_.rejected += entry.rejected;
  }
  for (const Removal& removal : change.removed) {
    remarks_ +=
        fmt::format("file {} is replaced by file {}\n", removal.id, removal.replaced_by.front());
  }
}

ExitCode LoadReport::Finish() {
  if (invocation_.arguments.Has("--json")) json_.Finish();
  const std::string outcome =
      files_ == 1 ? fmt::format("file {} {}", sum_.id, StateName(sum_.state))
                  : fmt::format("{} files ({} loaded, {} repeated, {} refused)", files_,
                                by_state_[LoadState::kLoaded], by_state_[LoadState::kRepeat],
                                by_state_[LoadState::kRefused]);
  invocation_.err.Print("{}{}: {} read, {} stored, {} duplicate, {} rejected\n", remarks_, outcome,
                        sum_.read, sum_.stored, sum_.duplicate, sum_.rejected);
  return sum_.rejected + by_state_[LoadState::kRefused] > 0 ? ExitCode::kRejects : ExitCode::kDone;
}

}  // namespace cdrstore
