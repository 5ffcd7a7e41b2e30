#include "ingest/drop/archive_keeper.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "ingest/compressed_file.h"
#include "ingest/drop/writers.h"
#include "ingest/folders.h"
#include "ingest/ledger_lookup.h"
#include "ingest/load_source.h"
#include "ingest/read/content.h"
#include "record/time_parser.h"

namespace cdrstore {
namespace {

constexpr const char* kFinishedMark = ".finished";
// Compressing a file would lose what a writer that cannot be seen adds to it later.
constexpr int kUnseenWriterPatience = 144;
// A smaller file takes a block of the disk either way.
constexpr uint64_t kSmallestWorthCompressing = 4097;

void WriteCompressed(const File& source, const std::filesystem::path& path,
                     const std::function<void()>& step) {
  ::unlink(path.c_str());  // A crash may have left one.
  const auto target = CompressedFile::Create(path, Compression::kZstd);
  std::vector<char> block(size_t{128} << 10);
  for (size_t count = source.Read(block); count > 0; count = source.Read(block)) {
    target->Write({block.data(), count});
    step();
  }
  target->Finish();
}

bool HasGrown(const FileStamp& stamp, const LedgerEntry& entry) {
  return stamp.bytes >
         ParseInteger<uint64_t>(entry.stamp.substr(0, entry.stamp.find('@'))).value_or(UINT64_MAX);
}

bool HandBack(const std::filesystem::path& path, const std::filesystem::path& dropped) {
  if (FileStamp::Of(dropped)) return false;
  Log(LogLevel::kWarning, "{} grew after it was archived, and is loaded again",
      Printable(path.native()));
  PendingSyncs syncs;
  const bool moved = MoveFile(path, dropped, syncs);
  syncs.Sync();
  return moved;
}

}  // namespace

ArchiveKeeper::ArchiveKeeper(Store& store, std::function<void()> checkpoint)
    : store_(store), checkpoint_(std::move(checkpoint)) {}

void ArchiveKeeper::Sweep(const IngestSettings& settings) {
  const TimeParser dates(store_.settings().time_zone);
  const WallTime now = dates.FromUnix(UnixNow());
  std::optional<File> lock;
  for (const auto& day : ListFolder(settings.archive)) {
    const std::string name = day.path().filename();
    const auto date = dates.Parse(name);
    if (!date || name != FormatTime(date->first).substr(0, 10)) continue;
    const int64_t days_old = (now - date->first) / kSecondsPerDay;
    const bool expired =
        settings.archive_retention_days > 0 && days_old > settings.archive_retention_days;
    if (!expired && FileStamp::Of(day.path() / kFinishedMark)) continue;
    if (!lock) lock = TryLockFile(settings.archive / ".lock");
    if (!lock) return;
    if (expired) {
      Log(LogLevel::kInfo, "the archive of {} is past its retention, and is deleted", name);
      std::filesystem::remove_all(day.path());
    } else if (SweepDay(settings, day.path()) && days_old >= 2 && settings.compress_archive) {
      File(day.path() / kFinishedMark, O_WRONLY | O_CREAT).Sync();
      std::erase_if(due_at_age_, [&](const auto& round) { return round.first.starts_with(name); });
    }
  }
}

bool ArchiveKeeper::SweepDay(const IngestSettings& settings, const std::filesystem::path& day) {
  bool finished = true;
  for (const auto& folder : ListFolder(day)) {
    const std::string round = day.filename() / folder.path().filename();
    std::error_code unknown;
    const auto age = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::filesystem::file_time_type::clock::now() - folder.last_write_time(unknown));
    std::chrono::milliseconds& due =
        due_at_age_.try_emplace(round, settings.compress_after).first->second;
    const auto claim = ClaimFolderFor(day.filename().native(), folder.path().filename().native());
    if (!unknown && age >= due && !std::filesystem::exists(settings.directory / claim, unknown)) {
      // One that fails must not hold up the others at every pass.
      due = 2 * age;
      if (SweepRound(settings, round)) due = std::chrono::milliseconds::max();
    }
    finished = finished && due == std::chrono::milliseconds::max();
  }
  return finished;
}

bool ArchiveKeeper::SweepRound(const IngestSettings& settings, const std::string& round) {
  checkpoint_();
  const std::filesystem::path folder = settings.archive / round;
  const auto entries = EntriesPutIn(store_.ReadLedger(), round, ListFilesBelow(folder));
  bool finished = true;
  for (const auto& [name, entry] : entries) {
    const std::filesystem::path path = folder / name;
    const auto stamp = FileStamp::Of(path);
    if (!stamp) continue;
    const Writers writers = AskForWriters(path);
    const std::chrono::seconds age(UnixNow() - entry.committed_at);
    if (writers != Writers::kSome && HasGrown(*stamp, entry)) {
      finished = HandBack(path, settings.directory / name) && finished;
    } else if (writers == Writers::kSome ||
               (writers == Writers::kUnknown &&
                age < kUnseenWriterPatience * settings.compress_after)) {
      finished = false;
    } else if (settings.compress_archive && stamp->bytes >= kSmallestWorthCompressing &&
               !entries.contains(name + std::string(kCompressedSuffix))) {
      finished = Compress(path) && finished;
    }
  }
  return finished;
}

bool ArchiveKeeper::Compress(const std::filesystem::path& path) {
  const std::filesystem::path packed = path.native() + std::string(kCompressedSuffix);
  const auto stamp = FileStamp::Of(path);
  const File source(path, O_RDONLY);
  if (Content::IsCompressed(source) || packed.filename().native().size() > NAME_MAX) return true;
  RequireFreeSpace(path.parent_path(), store_.settings().reserve_bytes + source.Size() / 2);
  const std::filesystem::path draft = path.parent_path() / ".compressing";
  try {
    WriteCompressed(source, draft, checkpoint_);
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  if (FileStamp::Of(path) != stamp) {
    ::unlink(draft.c_str());
    return false;
  }
  if (::rename(draft.c_str(), packed.c_str()) != 0)
    throw SystemError("cannot rename", draft.native());
  SyncDirectory(path.parent_path());
  if (::unlink(path.c_str()) != 0) throw SystemError("cannot remove", path.native());
  return true;
}

}  // namespace cdrstore
