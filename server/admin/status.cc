#include "server/admin/status.h"

#include <algorithm>

#include "ingest/open_rejects.h"
#include "server/admin/monitor.h"
#include "service/operations/journal.h"
#include "service/service.h"

namespace cdrstore {
namespace {

namespace fs = std::filesystem;

std::vector<MonthStatus> ReadMonthStatus(Store& store) {
  std::map<Month, MonthUsage> usage;
  for (const MonthUsage& month : store.TakeSnapshot().tables->Usage()) usage[month.month] = month;
  std::vector<MonthStatus> months;
  for (const auto& [month, records] : store.ReadLedger().StoredByMonth()) {
    const MonthUsage& used = usage[month];
    months.push_back({month, records, used.disk_bytes, used.text_bytes, used.unpacked_rows});
  }
  return months;
}

std::vector<DiskStatus> ReadDiskStatus(const Config& config) {
  std::vector<DiskStatus> disks;
  for (auto [name, path] : {std::pair{"store", config.storage.path},
                            {"archive", config.ingest.archive},
                            {"rejects", config.ingest.rejects},
                            {"audit", config.serving.audit.directory}}) {
    std::error_code failed;
    // A folder that is yet to be made will be on the disk of its parent.
    while (!fs::exists(path, failed) && path.has_relative_path()) path = path.parent_path();
    const fs::space_info space = fs::space(path, failed);
    if (!failed) disks.push_back({name, space.available, space.capacity});
  }
  return disks;
}

WatcherStats CountDropDirectory(const fs::path& directory) {
  WatcherStats stats;
  std::error_code failed;
  for (const auto& entry : fs::recursive_directory_iterator(
           directory, fs::directory_options::skip_permission_denied, failed)) {
    const uint64_t bytes = entry.file_size(failed);
    if (failed || entry.path().filename().native().starts_with('.')) continue;
    ++stats.backlog_files;
    stats.backlog_bytes += bytes;
  }
  return stats;
}

}  // namespace

LedgerStatus ReadLedgerStatus(Service& service) {
  const Ledger& ledger = service.store().ReadLedger();
  LedgerStatus status;
  ledger.Summaries([&](const LoadSummary& load) {
    ++status.files[load.state];
    if (load.stored > 0) status.last_load_at = std::max(status.last_load_at, load.committed_at);
    return false;
  });
  for (const LoadSummary& load : OpenRejectSummaries(ledger)) {
    if (load.state == LoadState::kRefused) {
      ++status.open_refused_files;
    } else {
      status.open_rejected_lines += load.rejected;
    }
  }
  status.gaps = FindGaps(ledger, service.config()->ingest.layouts);
  for (const Gap& gap : status.gaps) status.missing_files += gap.missing;
  return status;
}

Status ReadStoreStatus(Service& service, const std::function<LedgerStatus()>& ledger) {
  const auto config = service.config();
  Status status{.now = UnixNow(),
                .disks = ReadDiskStatus(*config),
                .reserve_bytes = config->storage.reserve_bytes};
  try {
    status.months = ReadMonthStatus(service.store());
    status.earliest_kept = service.store().ReadLedger().loads()->earliest_kept();
    status.ledger = ledger();
    status.journal_lag_changes = JournalLag(*config, service.store());
  } catch (const Error& error) {
    status.store_error = error.what();
  }
  return status;
}

Status ReadStatus(Service& service) {
  if (std::optional<Status> served = Monitor::ReadOfThisProcess()) return std::move(*served);
  Status status = ReadStoreStatus(service, [&] { return ReadLedgerStatus(service); });
  status.intake = CountDropDirectory(service.config()->ingest.directory);
  return status;
}

}  // namespace cdrstore
