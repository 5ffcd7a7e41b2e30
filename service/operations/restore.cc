#include "service/operations/restore.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/threads.h"
#include "config/config.h"
#include "service/operations/backup_set.h"
#include "service/operations/scratch_folder.h"
#include "storage/engines/open_store.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

BackupManifest RequireManifest(const BackupSet& set, const fs::path& folder) {
  std::optional<BackupManifest> manifest = set.ReadManifest();
  if (!manifest) throw Error(ErrorKind::kFailed, "{} holds no finished backup", folder.string());
  return std::move(*manifest);
}

// What the backup puts directly into storage.path. The engine's data sorts before the witness
// that vouches for it, which is the order in which they must appear.
std::set<fs::path> TopLevelNames(const BackupManifest& manifest) {
  std::set<fs::path> names;
  for (const BackupFile& file : manifest.files) {
    if (file.area == BackupArea::kStore) names.insert(*fs::path(file.path).begin());
  }
  return names;
}

// Any command makes a store where there is none, and an operator may look before restoring.
bool HasNeverHadAFile(const StorageSettings& settings) {
  try {
    return OpenStore(settings)->ReadLedger().highest_id() == 0;
  } catch (const Error&) {
    return false;
  }
}

// What survived may be newer than the backup, so it is never overwritten. Returns the other name
// that the file got, if it needed one.
std::optional<fs::path> PutBack(const BackupSet& set, const BackupFile& file, fs::path target,
                                const Progress& progress) {
  const bool taken = fs::exists(target);
  if (taken && BackupSet::IsStartOf(file, target, progress)) return std::nullopt;
  if (taken) target += ".restored";
  const fs::path partial = target.parent_path() / ("." + target.filename().string() + ".partial");
  set.Get(file, partial, progress);
  fs::rename(partial, target);
  return taken ? std::optional(target) : std::nullopt;
}

RestoreReport CopyOut(const BackupSet& set, const BackupManifest& manifest, const Config& config,
                      const fs::path& store_folder, const Progress& progress) {
  const std::array roots = {store_folder, config.ingest.rejects, config.serving.audit.directory};
  const auto target = [&](const BackupFile& file) {
    return roots[static_cast<size_t>(file.area)] / file.path;
  };
  std::set<fs::path> folders;
  for (const BackupFile& file : manifest.files) folders.insert(target(file).parent_path());
  for (const fs::path& folder : folders) MakeDirectories(folder);

  RestoreReport report{manifest.made_at, manifest.files.size(), manifest.TotalBytes()};
  std::atomic<uint64_t> done = 0;
  std::mutex mutex;
  RunInParallel(manifest.files.size(), 4, [&](size_t index) {
    const BackupFile& file = manifest.files[index];
    if (const auto renamed = PutBack(set, file, target(file), progress)) {
      const std::lock_guard lock(mutex);
      report.renamed.push_back(*renamed);
    }
    progress.Report(done += file.bytes, report.bytes);
  });
  for (const fs::path& folder : folders) SyncDirectory(folder);
  return report;
}

}  // namespace

RestoreReport Restore(const Config& config, const fs::path& folder, const RestoreOptions& options,
                      const Progress& copying, const Progress& replaying) {
  const BackupSet set(folder);
  const BackupManifest manifest = RequireManifest(set, folder);
  const fs::path& home = config.storage.path;
  const std::set<fs::path> names = TopLevelNames(manifest);
  const auto is_there = [&](const fs::path& name) { return fs::exists(home / name); };
  if (std::ranges::any_of(names, is_there)) {
    if (!std::ranges::all_of(names, is_there) || !HasNeverHadAFile(config.storage)) {
      throw Error(ErrorKind::kFailed,
                  "{} already holds a store; move it away, or set another storage.path",
                  home.string());
    }
    const ScratchFolder unused(home / "unused");
    MakeDirectories(unused.path());
    for (auto name = names.rbegin(); name != names.rend(); ++name)
      fs::rename(home / *name, unused.path() / *name);
  }

  // Inside storage.path, which may be a mount point, so that a rename finishes the job.
  const ScratchFolder unfinished(home / "restoring");
  RestoreReport report = CopyOut(set, manifest, config, unfinished.path(), copying);
  {
    StorageSettings settings = config.storage;
    settings.path = unfinished.path();
    settings.retention_months = 0;  // The journal says what expired when.
    const std::unique_ptr<Store> store = OpenStore(settings);
    if (options.replay) report.replay = Replay(config, *store, options.skip_missing, replaying);
  }
  for (const fs::path& name : names) fs::rename(unfinished.path() / name, home / name);
  SyncDirectory(home);
  return report;
}

}  // namespace cdrstore
