#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/hbase/gateway_pool.h"
#include "storage/hbase/scan_page.h"

namespace cdrstore::hbase {

// Every table has this one family, and keeps its payload under this qualifier.
inline constexpr std::string_view kFamily = "c1";
inline constexpr std::string_view kPayload = "d1";

// A version that the region server's clock fills in, in milliseconds.
inline constexpr int64_t kNow = -1;

struct Cell {
  std::string qualifier;
  std::string value;
  int64_t version = kNow;
};

struct StoredRow {
  // The newest cell with that qualifier, or null.
  const Cell* Find(std::string_view qualifier) const;

  std::string key;
  std::vector<Cell> cells;  // By qualifier, then newest first. Empty if there is no such row.
};

// From `start` up to but without `stop`. An empty key is that end of the table.
struct KeyRange {
  std::string start;
  std::string stop;
};

struct Scan {
  KeyRange range;  // A reversed scan starts at the high key.
  bool reversed = false;
  size_t limit = 1000;
  bool all_versions = false;
  bool payload_only = false;
  bool keys_only = false;
  std::vector<uint64_t> only_versions;  // Ascending. Empty: any.
  // Reads a table in bulk: it leaves the block cache alone, and may take as long as a write.
  bool bulk = false;
};

// Reads and writes rows of HBase tables, which are named NAMESPACE:TABLE. Thread-safe.
// Every call fails as GatewayPool::Call::Finish does.
class Client {
 public:
  using Pending = std::unique_ptr<GatewayPool::Call>;

  explicit Client(const HbaseSettings& settings) : settings_(settings), pool_(settings) {}

  StoredRow Get(const std::string& table, const std::string& key);
  // Fewer rows than the limit means that the range has no more.
  std::vector<StoredRow> Read(const std::string& table, const Scan& scan);
  // `page` is filled when the call finishes.
  Pending BeginRead(const std::string& table, const Scan& scan, ScanPage& page);
  // Visits all of a forward scan, a page of `scan.limit` rows at a time.
  void ReadAll(const std::string& table, Scan scan,
               const std::function<void(std::vector<StoredRow>&)>& visit);

  void Put(const std::string& table, StoredRow row);
  // Writes the row unless it has the first of these cells. False may also mean that an earlier
  // sending of this very call wrote it.
  bool PutIfAbsent(const std::string& table, StoredRow row);
  // Returns the new value. A repeated sending adds more than once.
  uint64_t Increment(const std::string& table, const std::string& key, uint64_t amount);

  // Deletes exactly the versions of these cells.
  void DeleteCells(const std::string& table, const std::vector<StoredRow>& rows);
  // Deletes these rows, but for cells that are newer than any here.
  void DeleteRows(const std::string& table, const std::vector<StoredRow>& rows);

  GatewayPool& pool() { return pool_; }
  const HbaseSettings& settings() const { return settings_; }

 private:
  HbaseSettings settings_;
  GatewayPool pool_;
};

}  // namespace cdrstore::hbase
