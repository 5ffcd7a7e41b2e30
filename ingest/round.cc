#include "ingest/round.h"

#include <fcntl.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "base/file.h"
#include "base/threads.h"

namespace cdrstore {
namespace {

constexpr uint64_t kSmallestShare = uint64_t{32} << 20;
// Each further thread writes a further run, which queries then have to read.
constexpr uint64_t kBytesWorthAThread = uint64_t{8} << 20;
constexpr uint64_t kCostOfOpeningInBytes = uint64_t{16} << 10;

// A file that threads are at work on.
class OpenFile {
 public:
  OpenFile(const Round& round, RoundFile& file, size_t duplicate_capacity)
      : round_(round),
        file_(file),
        reading_(*file.source, round.settings, file.rules,
                 {.id = file.id,
                  .prefixes = file.prefixes,
                  .duplicate_capacity = duplicate_capacity,
                  .temporary_folder = round.storage.path,
                  .on_rejects = [this](const auto& lines) { WriteRejects(lines); }}) {}

  void Work(Workers::Worker& worker, const std::atomic<bool>& abandoned) {
    const uint64_t estimate = EstimateContentBytes(file_.source->name, file_.file_bytes);
    reading_.Work(worker.buffers, [&](std::span<const Row> rows, size_t bytes) {
      if (abandoned) throw Error(ErrorKind::kCancelled, "another thread has failed");
      for (const Row& row : rows) {
        while (!worker.batch.Add(row)) Stage(worker.batch, round_.staging);
      }
      ReportBytes(estimate > file_.file_bytes ? bytes / (estimate / file_.file_bytes) : bytes);
    });
  }

  // Returns whether the file's rows are wanted.
  bool Finish() {
    file_.entry = reading_.Finish();
    if (file_.entry.rejected > 0) file_.entry.rejects_file = file_.rejects_name;
    file_.prefix_hashes = reading_.input().PrefixHashes();
    file_.ends_mid_line = reading_.input().ends_mid_line();
    ReportBytes(file_.file_bytes);
    return round_.on_read(file_) && file_.entry.state == LoadState::kLoaded;
  }

  const RoundFile& file() const { return file_; }

  // Guarded by the queue's lock.
  size_t threads = 0;

 private:
  void ReportBytes(uint64_t bytes) {
    const uint64_t before = std::min(reported_.fetch_add(bytes), file_.file_bytes);
    round_.on_bytes(std::min(bytes, file_.file_bytes - before));
  }

  void WriteRejects(const std::vector<RejectedLine>& lines) {
    if (file_.rejects_name.empty()) return;
    const std::filesystem::path path = round_.settings.rejects / file_.rejects_name;
    if (!rejects_.is_open()) MakeDirectories(path.parent_path());
    RequireFreeSpace(path.parent_path(), round_.storage.reserve_bytes);
    if (!rejects_.is_open()) rejects_ = File(path, O_WRONLY | O_CREAT | O_TRUNC);
    std::string text;
    for (const RejectedLine& line : lines) AppendRejectedLine(text, line);
    rejects_.Write(text);
  }

  const Round& round_;
  RoundFile& file_;
  FileReading reading_;
  File rejects_;
  std::atomic<uint64_t> reported_ = 0;
};

// Hands the files of a round to its threads.
class FileQueue {
 public:
  FileQueue(const Round& round, std::span<RoundFile> files, size_t duplicate_capacity)
      : round_(round), unopened_(files), duplicate_capacity_(duplicate_capacity) {}

  // Only the first failure is thrown; the other threads then just stop.
  void Serve(Workers::Worker& worker) {
    try {
      worker.batch.Clear();
      for (std::shared_ptr<OpenFile> file; !abandoned_ && (file = Join());) {
        file->Work(worker, abandoned_);
        if (Leave(file) && !file->Finish()) NoteUnwanted(file->file().id);
      }
      DiscardUnwanted(worker.batch);
      if (!abandoned_) Stage(worker.batch, round_.staging);
    } catch (...) {
      if (!abandoned_.exchange(true)) throw;
    }
  }

 private:
  std::shared_ptr<OpenFile> Join() {
    const std::lock_guard lock(mutex_);
    if (!unopened_.empty()) {
      open_.push_back(std::make_shared<OpenFile>(round_, unopened_.front(), duplicate_capacity_));
      unopened_ = unopened_.subspan(1);
    }
    if (open_.empty()) return nullptr;
    const auto& file = *std::min_element(open_.begin(), open_.end(), [](auto& left, auto& right) {
      return left->threads < right->threads;
    });
    ++file->threads;
    return file;
  }

  // Returns whether this was the last thread in the file.
  bool Leave(const std::shared_ptr<OpenFile>& file) {
    const std::lock_guard lock(mutex_);
    open_.remove(file);
    return --file->threads == 0;
  }

  void NoteUnwanted(LoadId id) {
    const std::lock_guard lock(mutex_);
    unwanted_.push_back(id);
  }

  void DiscardUnwanted(RowBatch& batch) {
    const std::lock_guard lock(mutex_);
    for (const LoadId id : unwanted_) batch.Discard(id);
  }

  const Round& round_;
  std::mutex mutex_;
  std::span<RoundFile> unopened_;
  std::list<std::shared_ptr<OpenFile>> open_;
  std::vector<LoadId> unwanted_;
  size_t duplicate_capacity_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

Workers::Workers(uint64_t memory_bytes)
    : workers_(std::clamp<uint64_t>(memory_bytes / kSmallestShare, 1, CoreCount())) {
  share_bytes_ = std::min<uint64_t>(memory_bytes / workers_.size(), UINT32_MAX);
}

// Seven eighths of a share are the batch, and the rest is for counting duplicates and for buffers.
Workers::Worker& Workers::Get(size_t index) {
  if (!workers_[index]) workers_[index] = std::make_unique<Worker>(share_bytes_ / 8 * 7);
  return *workers_[index];
}

size_t Workers::duplicate_capacity() const {
  return std::min<uint64_t>(share_bytes_ / 512, 1 << 19);
}

// A batch spends about a quarter of its bytes on keys.
uint64_t Workers::round_bytes() const { return share_bytes_ * workers_.size() / 8 * 5; }

bool Workers::Release() {
  const bool held = workers_.front() != nullptr;
  for (auto& worker : workers_) worker.reset();
  return held;
}

uint64_t EstimateContentBytes(const std::string& name, uint64_t file_bytes) {
  constexpr uint64_t kUsualCompression = 6;
  const bool packed = name.ends_with(".gz") || name.ends_with(".zst") || name.ends_with(".zip");
  return packed ? file_bytes * kUsualCompression : file_bytes;
}

void Round::Run(Workers& workers, std::span<RoundFile> files) const {
  uint64_t work = 0;
  for (const RoundFile& file : files) {
    work += EstimateContentBytes(file.source->name, file.file_bytes) + kCostOfOpeningInBytes;
  }
  const size_t threads = std::min<uint64_t>(workers.count(), 1 + work / kBytesWorthAThread);
  FileQueue queue(*this, files, workers.duplicate_capacity());
  RunInParallel(threads, threads, [&](size_t index) { queue.Serve(workers.Get(index)); });
}

}  // namespace cdrstore
