#include "storage/hbase/table_staging.h"

#include "base/error.h"
#include "base/log.h"
#include "storage/hbase/row_writer.h"

namespace cdrstore::hbase {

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
  RowWriter writer(catalog_.client(), catalog_.keys(), catalog_.TableOf(month));
  while (next != nullptr) {
    std::set<LoadId> loads;
    for (; next != nullptr && !writer.IsFull(); next = rows.Next()) {
      writer.Add(*next);
      loads.insert(next->load);
    }
    Announce(month, loads);
    writer.Send();
  }
  writer.Finish();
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
