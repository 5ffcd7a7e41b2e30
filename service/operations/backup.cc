#include "service/operations/backup.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/threads.h"
#include "service/audit_log.h"
#include "service/operations/backup_set.h"
#include "service/operations/housekeeping.h"
#include "service/operations/journal.h"
#include "service/operations/scratch_folder.h"
#include "service/service.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

struct BackupSource {
  fs::path path;
  BackupFile file;
};

// Refuses a folder whose files a backup would mix with, or that would be backed up itself.
void CheckDestination(const Config& config, const fs::path& folder) {
  RequireOutsideOwnFolders(config, folder);
  if (!fs::exists(folder) || fs::exists(folder / "manifest")) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool left_by_first_backup =
        name.starts_with("manifest") || (name == "objects" && fs::exists(folder / "started"));
    if (name != "lost+found" && name != "started" && !left_by_first_backup) {
      throw Error(ErrorKind::kFailed, "{} is neither empty nor a backup; choose another folder",
                  folder.string());
    }
  }
}

void AddBackupSource(std::vector<BackupSource>& sources, BackupArea area, const fs::path& root,
                     const fs::path& path) {
  std::error_code gone;
  const uint64_t bytes = fs::file_size(path, gone);
  const auto modified = fs::last_write_time(path, gone).time_since_epoch();
  if (gone == std::errc::no_such_file_or_directory && area != BackupArea::kStore) return;
  if (gone) throw Error(ErrorKind::kFailed, "cannot read {}: {}", path.string(), gone.message());
  sources.push_back({path, {area, path.lexically_relative(root), bytes, modified.count()}});
}

std::vector<BackupSource> ListBackupSources(Service& service, const fs::path& checkpoint) {
  std::vector<BackupSource> sources;
  for (const auto& [area, root] : {std::pair{BackupArea::kStore, checkpoint},
                                   {BackupArea::kRejects, service.config()->ingest.rejects}}) {
    if (!fs::exists(root)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (entry.is_regular_file()) AddBackupSource(sources, area, root, entry.path());
    }
  }
  const fs::path& audit = service.audit_log().settings().directory;
  for (const fs::path& path : ListAuditFiles(audit)) {
    AddBackupSource(sources, BackupArea::kAudit, audit, path);
  }
  return sources;
}

// Nothing for a reject or audit file that was removed since it was listed.
std::optional<File> OpenBackupSource(const BackupSource& source) {
  try {
    return File(source.path, O_RDONLY);
  } catch (const Error&) {
    if (source.file.area == BackupArea::kStore || fs::exists(source.path)) throw;
    return std::nullopt;
  }
}

// Sets the hash of every source that ends up in the set.
BackupReport CopyWhatIsNew(const Config& config, const BackupSet& set,
                           const BackupManifest& earlier, std::vector<BackupSource>& sources,
                           bool quick, const Progress& progress) {
  const auto version = [](const BackupFile& file) {
    return std::tuple(file.area, file.path, file.bytes, file.modified_nanoseconds);
  };
  std::map<decltype(version({})), const BackupFile*> known;
  for (const BackupFile& file : earlier.files) known[version(file)] = &file;
  uint64_t total = 0;
  for (const BackupSource& source : sources) total += source.file.bytes;

  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> copied_files = 0;
  std::atomic<uint64_t> copied_bytes = 0;
  // More threads than cores, as most of the time goes to waiting for the disk.
  RunInParallel(sources.size(), 4, [&](size_t index) {
    BackupFile& file = sources[index].file;
    const auto kept = known.find(version(file));
    if (kept != known.end() && set.Holds(*kept->second, !quick, progress)) {
      file.hash = kept->second->hash;
    } else if (const std::optional<File> source = OpenBackupSource(sources[index])) {
      RequireRoomForCopy(config, set.folder(), file.bytes);
      set.Put(*source, file, index, progress);
      ++copied_files;
      copied_bytes += file.bytes;
    }
    progress.Report(done += file.bytes, total);
  });
  return {.copied_files = copied_files, .copied_bytes = copied_bytes};
}

}  // namespace

BackupReport BackUp(Service& service, const fs::path& folder, bool quick,
                    const Progress& progress) {
  Store& store = service.store();
  CheckDestination(*service.config(), folder);
  // There is one checkpoint folder, and only the owner of the store gets here.
  static std::mutex one_backup;
  const std::unique_lock turn(one_backup, std::try_to_lock);
  if (!turn) throw Error(ErrorKind::kFailed, "another backup of this store is running");

  BackupManifest manifest{.store_id = StoreId(store), .made_at = UnixNow()};
  const ScratchFolder checkpoint(CheckpointFolder(store.settings()));
  store.engine().Checkpoint(checkpoint.path());

  MakeDirectories(folder);
  const BackupSet set(folder);
  const std::optional<BackupManifest> earlier = set.ReadManifest();
  if (earlier && earlier->store_id != manifest.store_id) {
    throw Error(ErrorKind::kFailed,
                "{} holds the backup of another store, and is left alone; choose another folder",
                folder.string());
  }
  // A damaged store must not take the place of a good backup.
  if (!quick) store.engine().VerifyChecksums();
  if (!earlier) WriteFileDurably(folder / "started", "");
  MakeDirectories(folder / "objects");

  std::vector<BackupSource> sources = ListBackupSources(service, checkpoint.path());
  BackupReport report =
      CopyWhatIsNew(*service.config(), set, earlier.value_or(manifest), sources, quick, progress);
  for (BackupSource& source : sources) {
    if (!source.file.hash.empty()) manifest.files.push_back(std::move(source.file));
  }
  set.Complete(manifest);
  fs::remove(folder / "started");
  report.files = manifest.files.size();
  report.bytes = manifest.TotalBytes();
  return report;
}

}  // namespace cdrstore
