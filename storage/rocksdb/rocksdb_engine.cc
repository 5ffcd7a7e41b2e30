#include "storage/rocksdb/rocksdb_engine.h"

#include "storage/rocksdb/fresh_run.h"
#include "storage/rocksdb/packer.h"
#include "storage/rocksdb/run_reader.h"
#include "storage/rocksdb/run_writer.h"
#include "storage/store.h"

namespace cdrstore {
namespace {

// Each write becomes a fresh run.
class RunStaging final : public Staging {
 public:
  RunStaging(Catalog& catalog, Packer& packer, const StorageSettings& settings)
      : catalog_(catalog), packer_(packer), writer_(catalog, settings) {
    packer_.LoadStarted();
  }
  ~RunStaging() override { packer_.LoadEnded(); }

  void Write(Month month, RowCursor& rows) override {
    RunDraft run{{.id = catalog_.NewRunId(), .month = month}};
    WriteFreshRun(writer_, rows, run);
    const std::lock_guard lock(mutex_);
    if (run.info.rows > 0) runs_.push_back(std::move(run));
  }

  const std::vector<RunDraft>& runs() const { return runs_; }

 private:
  Catalog& catalog_;
  Packer& packer_;
  RunWriter writer_;
  std::mutex mutex_;
  std::vector<RunDraft> runs_;
};

class PinnedRuns final : public Tables {
 public:
  explicit PinnedRuns(std::shared_ptr<const RunsByMonth> months) : months_(std::move(months)) {}

  std::unique_ptr<RowCursor> ScanSubscriber(Month month,
                                            const SubscriberRange& range) const override {
    return ReadSubscriber(RunsOf(month), range);
  }

  std::vector<std::unique_ptr<RowCursor>> ScanMonth(Month month, size_t parts) const override {
    std::vector<std::unique_ptr<RowCursor>> cursors;
    for (const SubscriberSpan& span : Divide(RunsOf(month), parts)) {
      cursors.push_back(ReadSpan(RunsOf(month), span));
    }
    return cursors;
  }

  std::vector<MonthUsage> Usage() const override {
    std::vector<MonthUsage> usages;
    for (const auto& [month, runs] : *months_) {
      MonthUsage& usage = usages.emplace_back(MonthUsage{month});
      for (const auto& run : runs) {
        usage.disk_bytes += run->info.disk_bytes;
        usage.text_bytes += run->info.text_bytes;
        if (!run->info.packed) usage.unpacked_rows += run->info.rows;
      }
    }
    return usages;
  }

 private:
  const Runs& RunsOf(Month month) const {
    static const Runs no_runs;
    const auto found = months_->find(month);
    return found == months_->end() ? no_runs : found->second;
  }

  std::shared_ptr<const RunsByMonth> months_;
};

class RocksDbEngine final : public Engine {
 public:
  explicit RocksDbEngine(StorageSettings settings) : settings_(std::move(settings)) {}

  bool IsShared() const override { return false; }

  LoadId ReserveLoadIds(size_t count, LoadId floor) override {
    return catalog_.ReserveLoadIds(count, floor);
  }

  std::unique_ptr<Staging> NewStaging() override {
    catalog_.database().RequireWritable();
    RequireFreeSpace(settings_.path, settings_.reserve_bytes);
    return std::make_unique<RunStaging>(catalog_, packer_, settings_);
  }

  bool Append(uint64_t number, std::string_view change, Staging* staging) override {
    catalog_.Append(
        number, change,
        staging == nullptr ? std::vector<RunDraft>{} : static_cast<RunStaging*>(staging)->runs());
    return true;
  }

  void ReadLog(uint64_t after, const std::function<bool(std::string_view)>& visit) override {
    catalog_.ReadLog(after, visit);
  }

  std::shared_ptr<const Tables> Pin(uint64_t /*change_number*/) override {
    return std::make_shared<PinnedRuns>(catalog_.runs());
  }

  bool Tidy(Store& store, TidyEffort effort, const Progress& progress) override {
    return packer_.Step(*store.ReadLedger().loads(), effort, progress);
  }

  void VerifyChecksums() override {
    Check(catalog_.database().db().VerifyChecksum(), "verify the store");
  }

  void Checkpoint(const std::filesystem::path& folder) override { catalog_.Checkpoint(folder); }

 private:
  const StorageSettings settings_;
  Catalog catalog_{settings_};
  Packer packer_{catalog_, settings_};
};

}  // namespace

std::unique_ptr<Engine> OpenRocksDbEngine(const StorageSettings& settings) {
  return std::make_unique<RocksDbEngine>(settings);
}

}  // namespace cdrstore
