#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ingest/gaps.h"
#include "ingest/watcher.h"
#include "server/query_server.h"
#include "service/operations/postgres_follower.h"

// One picture of the store and its server, which /metrics, the console and `status` all show. It
// holds no subscriber and no record.
namespace cdrstore {

struct MonthStatus {
  Month month;
  uint64_t records = 0;  // As the loaded files count them.
  uint64_t disk_bytes = 0;
  uint64_t text_bytes = 0;
  uint64_t unpacked_rows = 0;
};

struct DiskStatus {
  std::string folder;  // "store", "archive", "rejects" or "audit".
  uint64_t free_bytes = 0;
  uint64_t total_bytes = 0;
};

// What takes a pass over the whole ledger.
struct LedgerStatus {
  std::map<LoadState, uint64_t> files;
  int64_t last_load_at = 0;  // Unix seconds; 0 if there was none.
  uint64_t open_rejected_lines = 0;
  uint64_t open_refused_files = 0;
  std::vector<Gap> gaps;
  uint64_t missing_files = 0;
};

struct LiveStatus {
  int64_t started_at = 0;
  bool answering = false;  // False while the server starts and drains.
  ServerStats queries;
  std::optional<CopyStatus> postgres;
  uint64_t audit_failures = 0;
  std::string reload_error;  // Why the last reload was refused; empty if it was not.
};

struct Status {
  int64_t now = 0;
  std::string store_error;  // If the store is out of reach; its figures are then missing.
  std::vector<MonthStatus> months;
  Month earliest_kept;
  LedgerStatus ledger;
  uint64_t journal_lag_changes = 0;
  std::vector<DiskStatus> disks;
  uint64_t reserve_bytes = 0;
  WatcherStats intake;             // Without a server, only the backlog.
  std::optional<LiveStatus> live;  // Nothing without a server.
};

LedgerStatus ReadLedgerStatus(Service& service);

// All but `intake` and `live`. Never throws for a store that is out of reach.
Status ReadStoreStatus(Service& service, const std::function<LedgerStatus()>& ledger);

// The whole picture: the server's if this process is one.
Status ReadStatus(Service& service);

std::string FormatMetrics(const Status& status);

}  // namespace cdrstore
