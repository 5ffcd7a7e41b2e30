#include "storage/rocksdb/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/file_system.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include "base/error.h"

namespace cdrstore {
namespace {

// RocksDB's own log could quote keys, and version 7.8 aborts if writing it fails. What goes wrong
// reaches us as a status.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  void LogHeader(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(rocksdb::InfoLogLevel /*level*/, const char* /*format*/,
            va_list /*arguments*/) override {}
};

// RocksDB 7.8 cannot safely resume after a failed write to its log or manifest: it goes on taking
// itself for stopped, and aborts on the next ingestion. So the first such failure ends all writing.
class FailureListener final : public rocksdb::EventListener {
 public:
  explicit FailureListener(Database& database) : database_(database) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* status) override {
    database_.StopWriting(*status);
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* recover) override {
    *recover = false;
  }

 private:
  Database& database_;
};

// If syncing the manifest fails during an ingestion, RocksDB deletes the new files, although the
// manifest may name them; the store would never open again. The next start deletes any spare ones.
class FileKeeper final : public rocksdb::FileSystemWrapper {
 public:
  explicit FileKeeper(Database& database)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), database_(database) {}

  const char* Name() const override { return "FileKeeper"; }

  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* context) override {
    if (!database_.IsWritable()) return rocksdb::IOStatus::OK();
    return FileSystemWrapper::DeleteFile(path, options, context);
  }

 private:
  Database& database_;
};

rocksdb::DBOptions DatabaseOptions(Database& database, rocksdb::Env& env) {
  rocksdb::DBOptions options;
  options.env = &env;
  options.info_log = std::make_shared<SilentLogger>();
  options.listeners = {std::make_shared<FailureListener>(database)};
  options.max_bgerror_resume_count = 0;
  options.create_if_missing = true;
  // The default would stop at the first damage in the log and open anyway.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.max_open_files = -1;
  options.max_file_opening_threads = 2;
  options.allow_fallocate = false;
  options.max_manifest_file_size = 16 << 20;
  options.advise_random_on_open = false;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

rocksdb::BlockBasedTableOptions BlockOptions(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.format_version = 5;
  blocks.checksum = rocksdb::kXXH3;
  blocks.block_cache = std::move(cache);
  return blocks;
}

rocksdb::ColumnFamilyOptions LogOptions(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions blocks = BlockOptions(std::move(cache));
  blocks.block_size = 16 << 10;
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  options.compression = rocksdb::kSnappyCompression;
  options.write_buffer_size = 4 << 20;
  return options;
}

rocksdb::ColumnFamilyOptions MonthOptions(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions blocks = BlockOptions(std::move(cache));
  // A block for each pack, under its exact key, so that a seek reads one pack and no other.
  blocks.block_size = 256;
  blocks.index_shortening = rocksdb::BlockBasedTableOptions::IndexShorteningMode::kNoShortening;
  // Only the top of an index stays in memory; the rest shares the cache's budget.
  blocks.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  blocks.index_block_restart_interval = 8;
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  options.compression = rocksdb::kNoCompression;  // Packs come compressed.
  options.disable_auto_compactions = true;
  options.num_levels = 2;
  options.write_buffer_size = 64 << 10;  // Never written to.
  return options;
}

}  // namespace

void Check(const rocksdb::Status& status, std::string_view action) {
  if (status.ok()) return;
  if (status.IsCorruption() || status.IsPathNotFound()) {
    throw Error(ErrorKind::kDamaged,
                "cannot {}: the store is damaged: {}; restore it from a backup", action,
                status.ToString());
  }
  throw Error(status.IsIOError() ? ErrorKind::kUnavailable : ErrorKind::kFailed, "cannot {}: {}",
              action, status.ToString());
}

Database::Database(const std::filesystem::path& folder, const StorageSettings& settings)
    : env_(rocksdb::NewCompositeEnv(std::make_shared<FileKeeper>(*this))) {
  const auto cache = rocksdb::NewLRUCache(settings.memory_bytes / 8);
  const rocksdb::DBOptions options = DatabaseOptions(*this, *env_);
  table_options_ = rocksdb::Options(options, MonthOptions(cache));

  std::vector<std::string> names;
  if (std::filesystem::exists(folder / "CURRENT")) {
    Check(rocksdb::DB::ListColumnFamilies(options, folder, &names), "list the tables");
  }
  std::vector<rocksdb::ColumnFamilyDescriptor> families{
      {rocksdb::kDefaultColumnFamilyName, LogOptions(cache)}};
  for (const std::string& name : names) {
    if (Month::FromTableName(name)) families.emplace_back(name, table_options_);
  }

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
#if ROCKSDB_MAJOR >= 10
  Check(rocksdb::DB::Open(options, folder, families, &handles, &db_), "open the store");
#else
  rocksdb::DB* opened = nullptr;
  Check(rocksdb::DB::Open(options, folder, families, &handles, &opened), "open the store");
  db_.reset(opened);
#endif
  Check(db_->DestroyColumnFamilyHandle(handles.front()), "open the store");
  for (size_t i = 1; i < handles.size(); ++i) {
    tables_[*Month::FromTableName(families[i].name)] =
        std::make_shared<MonthTable>(*db_, handles[i]);
  }
}

void Database::StopWriting(const rocksdb::Status& cause) {
  const std::lock_guard lock(failure_mutex_);
  if (failure_.empty()) failure_ = cause.ToString();
}

bool Database::IsWritable() {
  const std::lock_guard lock(failure_mutex_);
  return failure_.empty();
}

void Database::RequireWritable() {
  const std::lock_guard lock(failure_mutex_);
  if (failure_.empty()) return;
  throw Error(ErrorKind::kUnavailable,
              "the store is read-only since a write failed ({}); see to the disk, then restart "
              "cdrstore",
              failure_);
}

std::shared_ptr<MonthTable> Database::Table(Month month) {
  const std::lock_guard lock(mutex_);
  if (const auto found = tables_.find(month); found != tables_.end()) return found->second;
  rocksdb::ColumnFamilyHandle* family = nullptr;
  const rocksdb::Status status =
      db_->CreateColumnFamily(table_options_, month.TableName(), &family);
  // The table exists once there is a handle, even if the options file could not be rewritten.
  if (family == nullptr) Check(status, "create the table " + month.TableName());
  return tables_[month] = std::make_shared<MonthTable>(*db_, family);
}

std::map<Month, std::shared_ptr<MonthTable>> Database::AllTables() {
  const std::lock_guard lock(mutex_);
  return tables_;
}

void Database::DropTable(Month month) {
  const std::lock_guard lock(mutex_);
  if (auto node = tables_.extract(month)) {
    Check(db_->DropColumnFamily(node.mapped()->family()), "drop the table " + month.TableName());
  }
}

}  // namespace cdrstore
