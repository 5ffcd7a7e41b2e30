#include "storage/hbase/table_staging.h"

#include <deque>

#include "base/error.h"
#include "base/log.h"

namespace cdrstore::hbase {
namespace {

// HBase logs a warning for each call of over 5,000 rows.
constexpr size_t kPutRows = 2000;
constexpr size_t kPutBytes = 1 << 20;

struct PutBatch {
  std::vector<StoredRow> rows;
  std::set<LoadId> loads;
};

// Takes rows from `next` on, and leaves there the first that it did not take.
PutBatch TakeBatch(const KeyFormat& keys, RowCursor& rows, const Row*& next) {
  PutBatch batch;
  for (size_t bytes = 0; next != nullptr && batch.rows.size() < kPutRows && bytes < kPutBytes;
       next = rows.Next()) {
    StoredRow& row = batch.rows.emplace_back(StoredRow{.key = keys.Encode(*next)});
    row.cells.push_back(
        {std::string(kPayload), std::string(next->text), static_cast<int64_t>(next->load)});
    batch.loads.insert(next->load);
    bytes += next->text.size();
  }
  return batch;
}

}  // namespace

TableStaging::TableStaging(Catalog& catalog, Attempts& attempts)
    : catalog_(catalog), attempts_(attempts), key_(attempts.Begin()) {}

TableStaging::~TableStaging() {
  // The rows of a failed write may still be on their way, so that attempt is left to time out.
  if (!announced_.empty() && unfinished_writes_ == 0) {
    try {
      // A clean-up may have forgotten an aborted attempt while it was still writing.
      attempts_.Record(key_, committed_ ? LoadsByMonth() : announced_,
                       committed_ ? Attempt::State::kCommitted : Attempt::State::kAborted);
    } catch (const std::exception& error) {
      Log(LogLevel::kDebug, "a load's clean-up waits for abandon_after: {}", error.what());
    }
  }
  attempts_.End(key_);
}

void TableStaging::Write(Month month, RowCursor& rows) {
  const Row* next = rows.Next();
  if (next == nullptr) return;
  ++unfinished_writes_;
  catalog_.PrepareForWrites(month);
  const std::string table = catalog_.TableOf(month);
  std::deque<Client::Pending> calls;
  while (next != nullptr) {
    PutBatch batch = TakeBatch(catalog_.keys(), rows, next);
    Announce(month, batch.loads);
    if (calls.size() == catalog_.settings().parallel_writes) {
      calls.front()->Finish();
      calls.pop_front();
    }
    calls.push_back(catalog_.client().BeginPut(table, std::move(batch.rows)));
  }
  for (const Client::Pending& call : calls) call->Finish();
  --unfinished_writes_;
}

void TableStaging::Announce(Month month, const std::set<LoadId>& loads) {
  const std::lock_guard lock(mutex_);
  const auto known = announced_.find(month);
  LoadsByMonth added;
  for (const LoadId load : loads) {
    if (known == announced_.end() || !known->second.contains(load)) added[month].insert(load);
  }
  const auto now = std::chrono::steady_clock::now();
  if (added.empty() && now < announced_at_ + catalog_.settings().abandon_after / 8) return;
  attempts_.Record(key_, added,
                   announced_.empty() ? std::optional(Attempt::State::kOpen) : std::nullopt);
  announced_[month].insert(loads.begin(), loads.end());
  announced_at_ = now;
}

// A clean-up first aborts the attempt and then takes the log's next number. So if the attempt is
// still open here, its entry either lands before that one, and is seen, or not at all.
bool TableStaging::Commit(SharedLog& log, uint64_t number, std::string_view change) {
  if (unfinished_writes_ > 0) {
    throw Error(ErrorKind::kUnavailable, "a load cannot commit after a failed write to HBase");
  }
  if (!announced_.empty() && !attempts_.IsOpen(key_)) {
    throw Error(ErrorKind::kUnavailable,
                "a load stood still for longer than storage.hbase.abandon_after and was given up; "
                "nothing of it is stored, so load it again");
  }
  committed_ = log.Append(number, change);
  return committed_;
}

}  // namespace cdrstore::hbase
