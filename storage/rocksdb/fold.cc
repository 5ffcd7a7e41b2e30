#include "storage/rocksdb/fold.h"

#include <algorithm>
#include <atomic>

#include "base/threads.h"
#include "storage/rocksdb/fold_sample.h"
#include "storage/rocksdb/run_reader.h"
#include "storage/rocksdb/run_writer.h"
#include "storage/store.h"

namespace cdrstore {
namespace {

constexpr uint64_t kFewestRowsPerPart = 100'000;
// What one thread of a fold may hold: a pack of each run, and its own buffers.
constexpr uint64_t kBytesPerThread = 16 << 20;

class FoldProgress {
 public:
  FoldProgress(const Progress& progress, uint64_t total) : progress_(progress), total_(total) {}
  void Advance(uint64_t rows) { progress_.Report(done_ += rows, total_); }

 private:
  const Progress& progress_;
  const uint64_t total_;
  std::atomic<uint64_t> done_ = 0;
};

class SurvivingRows final : public RowCursor {
 public:
  SurvivingRows(std::unique_ptr<RowCursor> rows, const LoadTable& loads, FoldProgress& progress)
      : rows_(std::move(rows)), loads_(loads), progress_(progress) {}

  const Row* Next() override {
    constexpr uint64_t kReportEvery = 1 << 14;
    while (const Row* row = rows_->Next()) {
      if (++read_ % kReportEvery == 0) progress_.Advance(kReportEvery);
      if (loads_.IsVisible(row->load)) return row;
    }
    return nullptr;
  }

 private:
  std::unique_ptr<RowCursor> rows_;
  const LoadTable& loads_;
  FoldProgress& progress_;
  uint64_t read_ = 0;
};

std::string TrainModel(const Runs& runs, uint64_t total_rows, const LoadTable& loads,
                       PackCodec codec) {
  const std::deque<OwnedRow> kept = SampleRuns(runs, total_rows, loads);
  std::vector<Row> sample(kept.size());
  std::ranges::transform(kept, sample.begin(), &OwnedRow::row);
  return TrainPackModel(sample, codec);
}

}  // namespace

void Fold(Catalog& catalog, const StorageSettings& settings, const Runs& runs,
          const LoadTable& loads, const Progress& progress) {
  uint64_t total_rows = 0;
  uint64_t expected_bytes = 0;
  for (const auto& run : runs) {
    total_rows += run->info.rows;
    expected_bytes += run->info.disk_bytes;
  }
  catalog.database().RequireWritable();
  RequireFreeSpace(settings.path, settings.reserve_bytes + expected_bytes);

  RunDraft folded{{.id = catalog.NewRunId(),
                   .month = runs.front()->info.month,
                   .packed = true,
                   .model = TrainModel(runs, total_rows, loads, settings.pack_codec),
                   .change_number = loads.change_number()}};
  const auto format = folded.info.Format();

  const size_t threads =
      std::clamp<uint64_t>(settings.memory_bytes / 16 / kBytesPerThread, 1, CoreCount());
  // More parts than threads, so that none of them is left alone with a long last one.
  const std::vector<SubscriberSpan> spans =
      Divide(runs, std::clamp<uint64_t>(total_rows / kFewestRowsPerPart, 1, 8 * threads));
  RunWriter writer(catalog, settings);
  FoldProgress fold_progress(progress, total_rows);
  RunInParallel(spans.size(), threads, [&](size_t part) {
    SurvivingRows rows(ReadSpan(runs, spans[part]), loads, fold_progress);
    writer.Write(rows, *format, folded);
  });

  uint64_t expected_rows = 0;
  for (const auto& run : runs) {
    for (const auto& [load, rows] : run->info.rows_by_load) {
      if (loads.IsVisible(load)) expected_rows += rows;
    }
  }
  if (folded.info.rows != expected_rows) {
    throw Error(ErrorKind::kDamaged, "packing {} found {} rows where {} were stored",
                folded.info.month.TableName(), folded.info.rows, expected_rows);
  }
  catalog.Replace(runs, expected_rows == 0 ? std::vector<RunDraft>{} : std::vector{folded});
}

}  // namespace cdrstore
