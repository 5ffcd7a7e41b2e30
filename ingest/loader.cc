#include "ingest/loader.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <mutex>
#include <numeric>
#include <set>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "ingest/folders.h"
#include "ingest/namesakes.h"
#include "ingest/read_again.h"
#include "ingest/round.h"
#include "ingest/turns.h"
#include "ingest/verdict.h"
#include "storage/retention.h"

namespace cdrstore {
namespace {

class ByteProgress {
 public:
  ByteProgress(const Progress& progress, uint64_t total) : progress_(progress), total_(total) {}
  void Add(uint64_t bytes) { progress_.Report(done_ += bytes, total_); }
  const Progress& progress() const { return progress_; }

 private:
  const Progress& progress_;
  uint64_t total_;
  std::atomic<uint64_t> done_ = 0;
};

uint64_t FileBytes(const LoadSource& source) {
  return FileStamp::Of(source.path).value_or(FileStamp()).bytes;
}

// The first round of `sources`, whose sizes are `bytes`. It ends before a name comes again, so that
// the later file is compared with the earlier. A replacement is one round, however large.
std::vector<RoundFile> PlanRound(std::span<const LoadSource> sources, const uint64_t* bytes,
                                 uint64_t round_bytes, bool all) {
  std::vector<RoundFile> files;
  std::set<std::string_view> names;
  uint64_t content = 0;
  for (const LoadSource& source : sources) {
    content += EstimateContentBytes(source.name, *bytes);
    const bool full = content > round_bytes || files.size() == Loader::kRoundFiles;
    if ((!names.insert(source.name).second || full) && !files.empty() && !all) break;
    files.push_back({.source = &source, .file_bytes = *bytes++});
  }
  return files;
}

// Removes the files of rejected lines that no entry in `kept` refers to.
void RemoveUnusedRejects(const IngestSettings& settings, std::span<const RoundFile> files,
                         std::span<const LedgerEntry> kept) {
  std::map<LoadId, const LedgerEntry*> by_id;
  for (const LedgerEntry& entry : kept) by_id[entry.id] = &entry;
  for (const RoundFile& file : files) {
    const LedgerEntry* entry = by_id[file.id];
    const bool clean = entry != nullptr && entry->state == LoadState::kLoaded;
    if (!clean) ::unlink((settings.rejects / file.rejects_name).c_str());
  }
}

// For those who look into the folder rather than the ledger.
void WriteRefusal(const IngestSettings& settings, const std::string& day,
                  const LedgerEntry& entry) {
  const auto path = settings.rejects / RejectsName(day, entry.id, entry.name, "reason");
  try {
    MakeDirectories(path.parent_path());
    File(path, O_WRONLY | O_CREAT | O_TRUNC)
        .Write(fmt::format("{} was refused: {}\n",
                           Printable((settings.rejects / entry.location).native()), entry.note));
  } catch (const Error& error) {
    Log(LogLevel::kWarning, "{}", error.what());
  }
}

}  // namespace

struct Loader::State {
  explicit State(Store& owner) : store(owner), workers(owner.settings().memory_bytes / 2) {}

  std::optional<Change> LoadRound(const IngestSettings& settings, std::span<RoundFile> files,
                                  const LoadOptions& options, ByteProgress& progress);
  std::vector<Candidate> ReadRound(const IngestSettings& settings, std::span<RoundFile> files,
                                   const LoadOptions& options, const Namesakes& namesakes,
                                   Staging& staging, ByteProgress& progress);
  void Count(const Change& change);

  Store& store;
  Turns turns;
  Workers workers;
  mutable std::mutex totals_mutex;
  LoadTotals totals;
};

std::vector<Candidate> Loader::State::ReadRound(const IngestSettings& settings,
                                                std::span<RoundFile> files,
                                                const LoadOptions& options,
                                                const Namesakes& namesakes, Staging& staging,
                                                ByteProgress& progress) {
  const Ledger& ledger = store.ReadLedger();
  std::vector<Candidate> candidates(files.size());
  const auto on_read = [&](RoundFile& file) {
    if (options.confirm && !options.confirm(*file.source, file.entry.stamp)) return false;
    Candidate& candidate = candidates[&file - files.data()];
    candidate = namesakes.Compare(file, settings);
    return candidate.entry.state == LoadState::kLoaded &&
           (options.again || !options.replace.empty() || MayBeNew(file.entry, ledger));
  };
  Round{settings, store.settings(), staging, on_read, [&](uint64_t bytes) { progress.Add(bytes); }}
      .Run(workers, files);
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.entry.id == 0; });

  PendingSyncs syncs;
  for (const Candidate& candidate : candidates) {
    if (candidate.entry.rejects_file.empty()) continue;
    syncs.Add(settings.rejects / candidate.entry.rejects_file);
    syncs.PrepareName(settings.rejects / candidate.entry.rejects_file);
  }
  syncs.Sync();
  if (options.before_commit) options.before_commit();
  return candidates;
}

std::optional<Change> Loader::State::LoadRound(const IngestSettings& settings,
                                               std::span<RoundFile> files,
                                               const LoadOptions& options, ByteProgress& progress) {
  const Turns::Turn turn(turns, progress.progress().stop);
  const std::unique_ptr<Staging> staging = store.BeginStaging(progress.progress());
  const RecordRules rules = RulesFor(settings, store.settings(), OldestMonthAccepted(store));
  const std::string day = DayFolder(UnixNow(), rules.zone);
  for (LoadId id = store.ReserveLoadIds(files.size()); RoundFile & file : files) {
    file.id = id++;
    file.rules = rules;
    file.rejects_name = RejectsName(day, file.id, file.source->name, "rejects");
  }
  const Namesakes namesakes(store.ReadLedger(), files);
  std::optional<Change> change;
  bool may_have_landed = false;
  try {
    const auto candidates = ReadRound(settings, files, options, namesakes, *staging, progress);
    change = store.Commit(staging.get(), [&](const Ledger& ledger) -> std::optional<Change> {
      if (candidates.empty()) return std::nullopt;
      Change decided = DecideRound(candidates, options, ledger);
      may_have_landed = true;
      return decided;
    });
  } catch (...) {
    if (!may_have_landed) RemoveUnusedRejects(settings, files, {});
    throw;
  }
  RemoveUnusedRejects(settings, files, change ? change->added : std::span<const LedgerEntry>());
  if (!change) return change;
  for (LedgerEntry& entry : change->added) {
    entry.committed_at = change->time;
    if (entry.state == LoadState::kRefused) WriteRefusal(settings, day, entry);
  }
  Count(*change);
  return change;
}

void Loader::State::Count(const Change& change) {
  const std::lock_guard lock(totals_mutex);
  for (const LedgerEntry& entry : change.added) {
    ++totals.files[entry.state];
    totals.stored += entry.stored;
    totals.duplicate += entry.duplicate;
    totals.rejected += entry.rejected;
    totals.content_bytes += entry.content_bytes;
    if (entry.state == LoadState::kLoaded) totals.last_load_at = change.time;
  }
}

Loader::Loader(Store& store) : state_(std::make_unique<State>(store)) {}

Loader::~Loader() = default;

std::vector<LedgerEntry> Loader::Load(const IngestSettings& settings,
                                      std::span<const LoadSource> sources,
                                      const LoadOptions& options, const Progress& progress) {
  std::vector<uint64_t> sizes(sources.size());
  std::transform(sources.begin(), sources.end(), sizes.begin(), FileBytes);
  ByteProgress bytes(progress, std::reduce(sizes.begin(), sizes.end()));
  std::vector<LedgerEntry> entries;
  for (size_t done = 0; done < sources.size();) {
    std::vector<RoundFile> files =
        PlanRound(sources.subspan(done), &sizes[done], round_bytes(), !options.replace.empty());
    done += files.size();
    std::optional<Change> change = state_->LoadRound(settings, files, options, bytes);
    if (change && options.on_commit) {
      options.on_commit(*change);
    } else if (change) {
      std::move(change->added.begin(), change->added.end(), std::back_inserter(entries));
    }
  }
  return entries;
}

void Loader::StageAgain(const IngestSettings& settings, std::span<LedgerEntry> entries,
                        Staging& staging, const Progress& progress) {
  const StorageSettings& storage = state_->store.settings();
  std::map<LoadId, std::pair<LedgerEntry*, LoadSource>> sources;
  std::vector<RoundFile> files;
  uint64_t total = 0;
  PendingSyncs syncs;
  for (LedgerEntry& entry : entries) {
    const auto rejects = settings.rejects / entry.rejects_file;
    const bool rejects_lost = !entry.rejects_file.empty() && !FileStamp::Of(rejects);
    if (entry.stored == 0 && !rejects_lost) continue;
    sources[entry.id] = {&entry, SourceOf(settings, entry)};
    const LoadSource& source = sources[entry.id].second;
    RoundFile& file = files.emplace_back(RoundFile{.source = &source,
                                                   .id = entry.id,
                                                   .rules = RulesOf(settings, storage, entry),
                                                   .file_bytes = FileBytes(source)});
    total += file.file_bytes;
    if (!rejects_lost) continue;
    file.rejects_name = entry.rejects_file;
    syncs.Add(rejects);
    syncs.PrepareName(rejects);
  }
  const auto on_read = [&](RoundFile& file) {
    LedgerEntry& entry = *sources.at(file.id).first;
    RequireSameReading(entry, file.entry);
    if (file.entry.stored == entry.stored) return true;
    entry.read = file.entry.read;
    entry.stored = file.entry.stored;
    entry.duplicate = file.entry.duplicate;
    entry.rejected = file.entry.rejected;
    entry.stored_by_month = file.entry.stored_by_month;
    entry.rejected_by_reason = file.entry.rejected_by_reason;
    return true;
  };
  ByteProgress bytes(progress, total);
  const Turns::Turn turn(state_->turns, progress.stop);
  Round{settings, storage, staging, on_read, [&](uint64_t count) { bytes.Add(count); }}.Run(
      state_->workers, files);
  syncs.Sync();
}

uint64_t Loader::round_bytes() const { return state_->workers.round_bytes(); }

void Loader::ReleaseMemory() {
  state_->turns.IfNobodyWaits([this] {
    if (state_->workers.Release()) malloc_trim(0);
  });
}

bool Loader::busy() const {
  return !state_->turns.IfNobodyWaits([] {});
}

LoadTotals Loader::totals() const {
  const std::lock_guard lock(state_->totals_mutex);
  return state_->totals;
}

Store& Loader::store() const { return state_->store; }

}  // namespace cdrstore
