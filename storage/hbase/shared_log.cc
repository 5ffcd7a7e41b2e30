#include "storage/hbase/shared_log.h"

#include <algorithm>
#include <thread>

#include "base/error.h"

namespace cdrstore::hbase {
namespace {

// An entry's row has a token that tells its writer's sendings from anybody else's, and the entry
// in pieces, since HBase refuses a cell over 10 MiB.
constexpr const char* kWriterCell = "writer";
constexpr size_t kPieceBytes = 4 << 20;
constexpr size_t kMaxPageEntries = 1024;
constexpr size_t kLogPageBytes = 4 << 20;

std::string EntryKey(uint64_t number) { return fmt::format("log:{:020}", number); }

std::string EntryOf(const StoredRow& row, uint64_t number) {
  if (row.key != EntryKey(number)) {
    throw Error(ErrorKind::kDamaged, "entry {} is missing from the ledger table", number);
  }
  std::string entry;
  for (const Cell& cell : row.cells) {
    if (cell.qualifier != kWriterCell) entry += cell.value;
  }
  return entry;
}

}  // namespace

bool SharedLog::Append(uint64_t number, std::string_view entry) {
  const std::string key = EntryKey(number);
  const std::string token = NewToken();
  StoredRow row{key, {{kWriterCell, token}}};
  for (size_t at = 0; at < entry.size(); at += kPieceBytes) {
    row.cells.push_back(
        {fmt::format("piece{:04}", at / kPieceBytes), std::string(entry.substr(at, kPieceBytes))});
  }
  Client& client = catalog_.client();
  bool ours = client.PutIfAbsent(catalog_.ledger_table(), std::move(row));
  if (!ours) {
    const StoredRow stored = client.Get(catalog_.ledger_table(), key);
    const Cell* writer = stored.Find(kWriterCell);
    if (writer == nullptr) {
      throw Error(ErrorKind::kUnavailable, "HBase neither took nor has log entry {}", number);
    }
    ours = writer->value == token;
  }
  NoteEntry(number);
  if (ours && !catalog_.settings().has_no_readers) std::this_thread::sleep_for(kLease);
  return ours;
}

void SharedLog::Read(uint64_t after, const std::function<bool(std::string_view)>& visit) {
  Instant asked_at = std::chrono::steady_clock::now();
  if (const auto seen = LastSeenEndingAt(after); seen && asked_at < *seen + kLease) return;

  // Most reads find no entry or want only one, and a get costs HBase less than a scan.
  Client& client = catalog_.client();
  std::vector<StoredRow> rows = {client.Get(catalog_.ledger_table(), EntryKey(after + 1))};
  if (rows[0].cells.empty()) rows.clear();
  for (size_t limit = 1;;) {
    size_t bytes = 1;
    for (const StoredRow& row : rows) {
      const std::string entry = EntryOf(row, ++after);
      bytes += entry.size();
      NoteEntry(after);
      if (!visit(entry)) return;
    }
    if (rows.size() < limit) return NoteEntry(after, asked_at);
    limit =
        std::clamp<size_t>(limit * kLogPageBytes / bytes, 1, std::min(limit * 4, kMaxPageEntries));
    asked_at = std::chrono::steady_clock::now();
    rows = client.Read(catalog_.ledger_table(),
                       {.range = {EntryKey(after + 1), EntryKey(UINT64_MAX)}, .limit = limit});
  }
}

void SharedLog::NoteEntry(uint64_t number, Instant was_last_at) {
  const std::lock_guard lock(mutex_);
  highest_ = std::max(highest_, number);
  complete_at_ = std::max(complete_at_, was_last_at);
}

std::optional<SharedLog::Instant> SharedLog::LastSeenEndingAt(uint64_t number) const {
  const std::lock_guard lock(mutex_);
  if (number < highest_ || complete_at_ == Instant()) return std::nullopt;
  return complete_at_;
}

}  // namespace cdrstore::hbase
