#include "storage/rocksdb/run_writer.h"

#include <rocksdb/sst_file_writer.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "storage/rocksdb/pack_key.h"
#include "storage/store.h"

namespace cdrstore {
namespace {

constexpr uint64_t kFileBytes = 256 << 20;
constexpr uint64_t kSpaceCheckBytes = 8 << 20;
constexpr size_t kMostLandmarks = 64;

rocksdb::EnvOptions DraftFileOptions() {
  rocksdb::EnvOptions options;
  options.allow_fallocate = false;
  options.bytes_per_sync = 4 << 20;  // The disk works while we do, and the final sync is short.
  return options;
}

}  // namespace

// The packs of one call to Write.
class RunWriter::Part {
 public:
  Part(RunWriter& owner, uint64_t run)
      : owner_(owner),
        run_(run),
        file_(DraftFileOptions(), owner.catalog_.database().table_options(), nullptr,
              /*invalidate_page_cache=*/false) {}

  void Put(std::string_view pack, const std::string& subscriber, WallTime time, bool continues) {
    if (!file_open_) {
      files.push_back(owner_.NewFile());
      Check(file_.Open(files.back()), "write records");
      file_open_ = true;
    }
    if (checked_bytes_left_ < pack.size()) {
      RequireFreeSpace(owner_.settings_.path, owner_.settings_.reserve_bytes);
      checked_bytes_left_ += kSpaceCheckBytes;
    }
    checked_bytes_left_ -= pack.size();

    std::string key = SeekKey(run_, subscriber, time);
    tie_ = key == last_seek_key_ ? tie_ + 1 : 0;
    last_seek_key_ = key;
    AppendKeyTail(key, tie_, continues);
    Check(file_.Put(key, pack), "write records");
    NoteLandmark(subscriber);
    if (file_.FileSize() >= kFileBytes) FinishFile();
  }

  void FinishFile() {
    if (!std::exchange(file_open_, false)) return;
    rocksdb::ExternalSstFileInfo info;
    Check(file_.Finish(&info), "write records");
    disk_bytes += info.file_size;
  }

  std::vector<std::filesystem::path> files;
  std::vector<std::string> landmarks;
  uint64_t disk_bytes = 0;

 private:
  // Keeps every Nth pack's subscriber, doubling N whenever there are too many.
  void NoteLandmark(const std::string& subscriber) {
    if (++packs_ % landmark_distance_ != 0) return;
    landmarks.push_back(subscriber);
    if (landmarks.size() < kMostLandmarks) return;
    for (size_t i = 0; i < kMostLandmarks / 2; ++i) landmarks[i] = landmarks[2 * i + 1];
    landmarks.resize(kMostLandmarks / 2);
    landmark_distance_ *= 2;
  }

  RunWriter& owner_;
  uint64_t run_;
  rocksdb::SstFileWriter file_;
  bool file_open_ = false;
  uint64_t checked_bytes_left_ = 0;
  std::string last_seek_key_;
  uint32_t tie_ = 0;
  uint64_t packs_ = 0;
  uint64_t landmark_distance_ = 1;
};

RunWriter::~RunWriter() {
  std::error_code already_taken;
  for (const std::filesystem::path& file : files_) std::filesystem::remove(file, already_taken);
}

std::filesystem::path RunWriter::NewFile() {
  const std::lock_guard lock(mutex_);
  return files_.emplace_back(catalog_.NewDraftPath());
}

void RunWriter::Write(RowCursor& rows, const PackFormat& format, RunDraft& run) {
  Part part(*this, run.info.id);
  const std::unique_ptr<PackEncoder> encoder = format.NewEncoder();
  boost::unordered_flat_map<LoadId, uint64_t> rows_by_load;
  uint64_t text_bytes = 0;
  std::string subscriber;
  WallTime time = 0;
  for (const Row* row = rows.Next(); row != nullptr;) {
    encoder->Add(*row);
    ++rows_by_load[row->load];
    text_bytes += row->text.size();
    if (subscriber != row->subscriber) subscriber = row->subscriber;
    time = row->time;
    row = rows.Next();
    if (row == nullptr || encoder->ShouldEndBefore(*row)) {
      part.Put(encoder->Finish(), subscriber, time,
               row != nullptr && row->subscriber == subscriber);
    }
  }
  part.FinishFile();

  const std::lock_guard lock(mutex_);
  for (const auto& [load, count] : rows_by_load) {
    run.info.rows_by_load[load] += count;
    run.info.rows += count;
  }
  run.info.text_bytes += text_bytes;
  run.info.disk_bytes += part.disk_bytes;
  run.info.landmarks.insert(run.info.landmarks.end(), part.landmarks.begin(), part.landmarks.end());
  run.files.insert(run.files.end(), part.files.begin(), part.files.end());
}

}  // namespace cdrstore
