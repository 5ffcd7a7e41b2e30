#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "storage/rocksdb/database.h"
#include "storage/rocksdb/run.h"

namespace cdrstore {

// The log of changes and the list of runs, which change together in one synced write. A run's
// files are ingested before that write and deleted after it, so a crash leaves at most files that
// no listed run owns, and those are deleted at the next start. Thread-safe.
class Catalog {
 public:
  // Throws kDamaged if anything that was committed is missing.
  explicit Catalog(const StorageSettings& settings);
  ~Catalog();

  Database& database() { return database_; }
  std::shared_ptr<const RunsByMonth> runs() const;

  uint64_t NewRunId() { return next_run_id_++; }
  // Where to write a file that is to be ingested.
  std::filesystem::path NewDraftPath();
  LoadId ReserveLoadIds(size_t count, LoadId floor);

  void Append(uint64_t number, std::string_view change, std::vector<RunDraft> added);
  void ReadLog(uint64_t after, const std::function<bool(std::string_view)>& visit);
  void Replace(const Runs& removed, std::vector<RunDraft> added);

  // Deletes the files of removed runs that nobody reads any more, and tables without a run.
  void Sweep();
  void Checkpoint(const std::filesystem::path& folder);

 private:
  struct Counters;
  struct Retired {
    std::weak_ptr<const Run> run;
    uint64_t id;
    Month month;
  };

  void ReadRuns();
  void ReconcileFiles();
  Runs Ingest(std::vector<RunDraft> drafts);
  void Write(rocksdb::WriteBatch& batch, const Runs& removed, std::vector<RunDraft> drafts);
  void RequireWritable(uint64_t bytes = 0);
  void DeleteFiles(Month month, uint64_t run);

  const std::filesystem::path folder_;
  const uint64_t witnessed_writes_;
  Database database_;
  File witness_;
  std::atomic<uint64_t> next_run_id_ = 1;
  std::atomic<uint64_t> next_draft_ = 1;
  std::atomic<LoadId> next_load_id_ = 1;

  std::mutex write_mutex_;
  uint64_t writes_ = 0;
  std::vector<Retired> retired_;

  mutable std::mutex runs_mutex_;
  std::shared_ptr<const RunsByMonth> runs_;
};

}  // namespace cdrstore
