#include "storage/rocksdb/catalog.h"

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/checkpoint.h>

#include <algorithm>

#include "base/log.h"
#include "base/serial.h"
#include "storage/rocksdb/pack_key.h"
#include "storage/rocksdb/witness.h"
#include "storage/store.h"

namespace cdrstore {

struct Catalog::Counters {
  uint64_t writes = 0;
  uint64_t next_run_id = 1;
  LoadId next_load_id = 1;

  static auto Fields(auto& self) {
    return std::tie(self.writes, self.next_run_id, self.next_load_id);
  }
};

namespace {

constexpr std::string_view kDatabaseFolder = "rocksdb";
constexpr std::string_view kDraftFolder = "drafts";

// The keys of the default column family: a letter, and for these two a big-endian number.
constexpr char kChangeKey = 'l';
constexpr char kRunKey = 'r';
constexpr std::string_view kCountersKey = "c";

std::string NumberedKey(char kind, uint64_t number) {
  std::string key(1, kind);
  AppendOrdered(key, number);
  return key;
}

void ReadNumbered(rocksdb::DB& db, char kind, uint64_t first,
                  const std::function<bool(std::string_view)>& visit) {
  const std::unique_ptr<rocksdb::Iterator> it(db.NewIterator(rocksdb::ReadOptions()));
  for (it->Seek(NumberedKey(kind, first)); it->Valid() && it->key()[0] == kind; it->Next()) {
    if (!visit(it->value().ToStringView())) break;
  }
  Check(it->status(), "read the ledger");
}

// Returns the witness's count. RocksDB would make a new database in place of one that has lost
// its CURRENT file, and delete the files of the old.
uint64_t PrepareFolder(const std::filesystem::path& folder) {
  const uint64_t witnessed = ReadWitness(folder);
  if (witnessed > 0 && !std::filesystem::exists(folder / kDatabaseFolder / "CURRENT")) {
    throw Error(ErrorKind::kDamaged,
                "the store in {} is damaged: {}/CURRENT is missing; restore it from a backup",
                folder.native(), kDatabaseFolder);
  }
  MakeDirectories(folder / kDatabaseFolder);
  return witnessed;
}

std::shared_ptr<const Run> MakeRun(RunInfo info, std::shared_ptr<MonthTable> table) {
  auto run = std::make_shared<Run>();
  run->format = info.Format();
  run->info = std::move(info);
  run->table = std::move(table);
  return run;
}

}  // namespace

Catalog::Catalog(const StorageSettings& settings)
    : folder_(settings.path),
      witnessed_writes_(PrepareFolder(folder_)),
      database_(folder_ / kDatabaseFolder, settings),
      witness_(OpenWitness(folder_)) {
  std::string bytes;
  const rocksdb::Status status = database_.db().Get(rocksdb::ReadOptions(), kCountersKey, &bytes);
  if (!status.IsNotFound()) Check(status, "read the ledger");
  const Counters counters = status.ok() ? Deserialize<Counters>(bytes) : Counters{};
  if (counters.writes < witnessed_writes_) {
    throw Error(ErrorKind::kDamaged,
                "the store in {} is damaged: it has {} of the {} writes that were committed; "
                "restore it from a backup",
                folder_.native(), counters.writes, witnessed_writes_);
  }
  writes_ = counters.writes;
  next_run_id_ = counters.next_run_id;
  next_load_id_ = counters.next_load_id;
  ReadRuns();
  ReconcileFiles();
  // A leftover draft may be a hard link to a live file, so its name must never be written to.
  std::filesystem::remove_all(folder_ / kDraftFolder);
  MakeDirectories(folder_ / kDraftFolder);
}

Catalog::~Catalog() {
  try {
    Sweep();
  } catch (const Error& error) {
    Log(LogLevel::kWarning, "unused files stay until the next start: {}", error.what());
  }
}

void Catalog::ReadRuns() {
  auto runs = std::make_shared<RunsByMonth>();
  auto tables = database_.AllTables();
  ReadNumbered(database_.db(), kRunKey, 0, [&](std::string_view bytes) {
    auto info = Deserialize<RunInfo>(bytes);
    const Month month = info.month;
    (*runs)[month].push_back(MakeRun(std::move(info), tables[month]));
    return true;
  });
  runs_ = std::move(runs);
}

void Catalog::ReconcileFiles() {
  std::vector<rocksdb::LiveFileMetaData> files;
  database_.db().GetLiveFilesMetaData(&files);
  std::map<std::pair<Month, uint64_t>, uint64_t> unclaimed_bytes;
  for (const rocksdb::LiveFileMetaData& file : files) {
    if (const auto month = Month::FromTableName(file.column_family_name)) {
      unclaimed_bytes[{*month, RunOfKey(file.smallestkey)}] += file.size;
    }
  }
  for (const auto& [month, runs] : *runs_) {
    for (const auto& run : runs) {
      const auto found = unclaimed_bytes.extract({month, run->info.id});
      if (!found || found.mapped() != run->info.disk_bytes) {
        throw Error(ErrorKind::kDamaged,
                    "the store in {} is damaged: files of {} are missing; restore it from a backup",
                    folder_.native(), month.TableName());
      }
    }
  }
  for (const auto& [run, bytes] : unclaimed_bytes) {
    retired_.push_back({.id = run.second, .month = run.first});
    next_run_id_ = std::max(next_run_id_.load(), run.second + 1);
  }
  Sweep();
}

std::shared_ptr<const RunsByMonth> Catalog::runs() const {
  const std::lock_guard lock(runs_mutex_);
  return runs_;
}

std::filesystem::path Catalog::NewDraftPath() {
  return folder_ / kDraftFolder / fmt::format("{}.sst", next_draft_++);
}

LoadId Catalog::ReserveLoadIds(size_t count, LoadId floor) {
  // Rows are listed only by a write that also stores this counter, so it needs none of its own.
  LoadId next = next_load_id_;
  while (!next_load_id_.compare_exchange_weak(next, std::max(next, floor + 1) + count)) {
  }
  return std::max(next, floor + 1);
}

void Catalog::Append(uint64_t number, std::string_view change, std::vector<RunDraft> added) {
  for (RunDraft& draft : added) draft.info.change_number = number;
  rocksdb::WriteBatch batch;
  Check(batch.Put(NumberedKey(kChangeKey, number), change), "write the ledger");
  Write(batch, {}, std::move(added));
}

void Catalog::ReadLog(uint64_t after, const std::function<bool(std::string_view)>& visit) {
  ReadNumbered(database_.db(), kChangeKey, after + 1, visit);
}

void Catalog::Replace(const Runs& removed, std::vector<RunDraft> added) {
  rocksdb::WriteBatch batch;
  Write(batch, removed, std::move(added));
}

Runs Catalog::Ingest(std::vector<RunDraft> drafts) {
  Runs runs;
  std::map<Month, rocksdb::IngestExternalFileArg> by_month;
  for (RunDraft& draft : drafts) {
    auto table = database_.Table(draft.info.month);
    rocksdb::IngestExternalFileArg& ingestion = by_month[draft.info.month];
    ingestion.column_family = table->family();
    ingestion.options.move_files = true;
    ingestion.options.write_global_seqno = false;
    ingestion.options.snapshot_consistency = false;  // Nobody reads a run before it is listed.
    ingestion.external_files.insert(ingestion.external_files.end(), draft.files.begin(),
                                    draft.files.end());
    runs.push_back(MakeRun(std::move(draft.info), std::move(table)));
  }
  std::vector<rocksdb::IngestExternalFileArg> ingestions;
  ingestions.reserve(by_month.size());
  for (auto& [month, ingestion] : by_month) ingestions.push_back(std::move(ingestion));
  if (!runs.empty()) Check(database_.db().IngestExternalFiles(ingestions), "store records");
  return runs;
}

void Catalog::Write(rocksdb::WriteBatch& batch, const Runs& removed, std::vector<RunDraft> drafts) {
  const std::lock_guard lock(write_mutex_);
  RequireWritable(batch.GetDataSize());
  const Runs added = Ingest(std::move(drafts));

  auto runs = std::make_shared<RunsByMonth>(*runs_);
  for (const auto& run : added) {
    Check(batch.Put(NumberedKey(kRunKey, run->info.id), Serialize(run->info)), "list a run");
    (*runs)[run->info.month].push_back(run);
  }
  for (const auto& run : removed) {
    Check(batch.Delete(NumberedKey(kRunKey, run->info.id)), "remove a run");
    std::erase((*runs)[run->info.month], run);
  }
  std::erase_if(*runs, [](const auto& month) { return month.second.empty(); });
  const Counters counters{writes_ + 1, next_run_id_, next_load_id_};
  Check(batch.Put(kCountersKey, Serialize(counters)), "write the ledger");
  rocksdb::WriteOptions durably;
  durably.sync = true;
  const rocksdb::Status status = database_.db().Write(durably, &batch);
  if (!status.ok()) database_.StopWriting(status);
  Check(status, "write the ledger");

  WriteWitness(witness_, ++writes_);
  for (const auto& run : removed) retired_.push_back({run, run->info.id, run->info.month});
  const std::lock_guard runs_lock(runs_mutex_);
  runs_ = std::move(runs);
}

void Catalog::DeleteFiles(Month month, uint64_t run) {
  const std::string first = RunStartKey(run);
  const std::string end = RunStartKey(run + 1);
  const rocksdb::Slice first_slice(first);
  const rocksdb::Slice end_slice(end);
  Check(rocksdb::DeleteFilesInRange(&database_.db(), database_.Table(month)->family(), &first_slice,
                                    &end_slice),
        "delete unused files");
}

void Catalog::Sweep() {
  const std::lock_guard lock(write_mutex_);
  for (auto retired = retired_.begin(); retired != retired_.end();) {
    if (retired->run.expired()) {
      RequireWritable();
      DeleteFiles(retired->month, retired->id);
      retired = retired_.erase(retired);
    } else {
      ++retired;
    }
  }
  for (const auto& [month, table] : database_.AllTables()) {
    if (runs_->contains(month) || !retired_.empty()) continue;
    RequireWritable();
    database_.DropTable(month);
  }
}

void Catalog::RequireWritable(uint64_t bytes) {
  database_.RequireWritable();
  // A full disk met inside RocksDB would need a restart; met here, it passes by itself.
  constexpr uint64_t kRoomForManifest = 256 << 10;
  RequireFreeSpace(folder_, kRoomForManifest + bytes);
}

void Catalog::Checkpoint(const std::filesystem::path& folder) {
  MakeDirectories(folder);
  const std::lock_guard lock(write_mutex_);
  RequireWritable();
  rocksdb::Checkpoint* made = nullptr;
  Check(rocksdb::Checkpoint::Create(&database_.db(), &made), "make a checkpoint");
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(made);
  Check(checkpoint->CreateCheckpoint(folder / kDatabaseFolder), "make a checkpoint");
  WriteWitness(OpenWitness(folder), writes_);
}

}  // namespace cdrstore
