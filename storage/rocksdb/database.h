#pragma once

#include <rocksdb/db.h>
#include <rocksdb/env.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "config/storage_settings.h"
#include "record/wall_time.h"

namespace cdrstore {

// Throws the Error that a failed status amounts to.
void Check(const rocksdb::Status& status, std::string_view action);

// One month's column family. It must not outlive its Database.
class MonthTable {
 public:
  MonthTable(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family) : db_(db), family_(family) {}
  ~MonthTable() { db_.DestroyColumnFamilyHandle(family_).PermitUncheckedError(); }
  MonthTable(const MonthTable&) = delete;
  MonthTable& operator=(const MonthTable&) = delete;

  rocksdb::DB& db() const { return db_; }
  rocksdb::ColumnFamilyHandle* family() const { return family_; }

 private:
  rocksdb::DB& db_;
  rocksdb::ColumnFamilyHandle* family_;
};

// RocksDB, opened with our options. The default column family takes ordinary writes and holds the
// log and the catalog. The monthly ones only ever have whole files ingested and deleted, and no
// two of their files overlap, so RocksDB never compacts them. Thread-safe.
class Database {
 public:
  Database(const std::filesystem::path& folder, const StorageSettings& settings);

  rocksdb::DB& db() { return *db_; }
  // For writing files that are to be ingested.
  const rocksdb::Options& table_options() const { return table_options_; }

  // After a write of unknown outcome, only opening the database again tells what it holds.
  void StopWriting(const rocksdb::Status& cause);
  bool IsWritable();
  // Throws kUnavailable once writing has stopped.
  void RequireWritable();

  // Creates the table if need be.
  std::shared_ptr<MonthTable> Table(Month month);
  std::map<Month, std::shared_ptr<MonthTable>> AllTables();
  void DropTable(Month month);

 private:
  std::mutex failure_mutex_;
  std::string failure_;
  std::unique_ptr<rocksdb::Env> env_;
  rocksdb::Options table_options_;
  std::unique_ptr<rocksdb::DB> db_;
  std::mutex mutex_;
  std::map<Month, std::shared_ptr<MonthTable>> tables_;
};

}  // namespace cdrstore
