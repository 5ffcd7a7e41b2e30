#pragma once

#include <mutex>
#include <vector>

#include "storage/rocksdb/catalog.h"
#include "storage/row_cursor.h"

namespace cdrstore {

// Writes runs as SST files, and deletes those that the database has not taken when it is
// destroyed. Thread-safe.
class RunWriter {
 public:
  RunWriter(Catalog& catalog, const StorageSettings& settings)
      : catalog_(catalog), settings_(settings) {}
  ~RunWriter();

  // Writes sorted rows under the id in `run`, and adds their counts and files to it. Calls that
  // share a run must cover different subscribers.
  void Write(RowCursor& rows, const PackFormat& format, RunDraft& run);

 private:
  class Part;

  std::filesystem::path NewFile();

  Catalog& catalog_;
  const StorageSettings& settings_;
  std::mutex mutex_;
  std::vector<std::filesystem::path> files_;
};

}  // namespace cdrstore
