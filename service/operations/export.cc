#include "service/operations/export.h"

#include <fcntl.h>
#include <sys/file.h>

#include <atomic>

#include "base/file.h"
#include "base/threads.h"
#include "ingest/export_format.h"
#include "service/operations/month_scan.h"
#include "service/operations/scratch_folder.h"
#include "service/service.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

constexpr size_t kExportWriteBytes = 128 << 10;
// Compressed files cannot be split, so this is also the most that one task of Hive or Spark reads.
constexpr uint64_t kMaxPartTextBytes = uint64_t{1} << 30;
constexpr size_t kMaxOpenParts = 32;

// One compressed file, of records that were split alike.
class ExportPart {
 public:
  ExportPart(const fs::path& path, const Splitting& splitting, Compression compression)
      : file_(CompressedFile::Create(path, compression)),
        lines_(FormatExportHeader(splitting) + '\n') {}

  void Add(const Row& row) {
    AppendExportLine(lines_, row);
    if (lines_.size() >= kExportWriteBytes) Compress();
  }

  bool is_full() const { return text_bytes_ >= kMaxPartTextBytes; }

  void Finish() {
    Compress();
    file_->Finish();
  }

 private:
  void Compress() {
    file_->Write(lines_);
    text_bytes_ += lines_.size();
    lines_.clear();
  }

  std::unique_ptr<CompressedFile> file_;
  std::string lines_;
  uint64_t text_bytes_ = 0;
};

// Returns the number of records.
uint64_t WriteExportParts(MonthPart& records, const LoadTable& loads, Compression compression,
                          const std::function<fs::path()>& new_path) {
  std::map<const Splitting*, ExportPart> open;
  const auto finish = [&](auto part) {
    part->second.Finish();
    open.erase(part);
  };
  uint64_t count = 0;
  for (; const Row* row = records.Next(); ++count) {
    const Splitting* splitting = loads.Find(row->load);
    auto part = open.find(splitting);
    if (part == open.end()) {
      if (open.size() == kMaxOpenParts) finish(open.begin());
      part = open.try_emplace(splitting, new_path(), *splitting, compression).first;
    }
    part->second.Add(*row);
    if (part->second.is_full()) finish(part);
  }
  while (!open.empty()) finish(open.begin());
  return count;
}

}  // namespace

ExportReport ExportMonth(Service& service, Month month, const fs::path& root,
                         Compression compression, const Progress& progress) {
  RequireOutsideOwnFolders(*service.config(), root);
  const Snapshot snapshot = service.store().TakeSnapshot();
  const std::vector<Month> months =
      MonthsBetween(service.store(), snapshot, month.First(), month.Last());
  ExportReport report{.folder = root / fmt::format("month={:06}", month.yyyymm)};
  if (months.empty()) return report;

  MakeDirectories(root);
  // Exports into one folder take turns.
  const File turn(root, O_RDONLY | O_DIRECTORY);
  while (flock(turn.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (!SleepFor(std::chrono::milliseconds(100), progress.stop)) progress.ThrowIfStopped();
  }
  if (fs::exists(report.folder)) {
    throw Error(ErrorKind::kFailed, "{} exists; remove it or export elsewhere",
                report.folder.string());
  }
  // Hive and `load` both pass over a name that starts with a dot.
  const ScratchFolder partial(root / fmt::format(".month={:06}.partial", month.yyyymm));
  MakeDirectories(partial.path());

  std::atomic<uint64_t> files = 0;
  std::atomic<uint64_t> records = 0;
  const auto new_path = [&] {
    RequireRoomForCopy(*service.config(), root, 0);
    return partial.path() / fmt::format("part-{:06}-{:05}.tsv.{}", month.yyyymm, files++,
                                        compression == Compression::kZstd ? "zst" : "gz");
  };
  ScanMonths(service.store(), snapshot, months, CoreCount(), progress, [&](MonthPart& part) {
    records += WriteExportParts(part, *snapshot.loads, compression, new_path);
  });
  for (const auto& file : fs::directory_iterator(partial.path())) report.bytes += file.file_size();
  SyncDirectory(partial.path());
  fs::rename(partial.path(), report.folder);
  SyncDirectory(root);
  report.records = records;
  report.files = files;
  return report;
}

}  // namespace cdrstore
