#include "storage/hbase/attempts.h"

#include <algorithm>
#include <array>

#include "base/serial.h"

namespace cdrstore::hbase {
namespace {

constexpr const char* kStateCell = "state";
constexpr const char* kAliveCell = "alive";
// Each addition has a cell of its own, so that none can overwrite another.
constexpr std::string_view kLoadsCellPrefix = "loads:";
constexpr std::array<std::string_view, 3> kStateNames = {"open", "aborted", "committed"};

using StoredLoads = std::map<Month, std::vector<LoadId>>;

// A row without a state was written to again after it was cleaned up.
Attempt::State StateOf(const StoredRow& row) {
  const Cell* cell = row.Find(kStateCell);
  for (size_t i = 0; cell != nullptr && i < kStateNames.size(); ++i) {
    if (cell->value == kStateNames[i]) return static_cast<Attempt::State>(i);
  }
  return Attempt::State::kAborted;
}

Attempt ParseAttempt(StoredRow row) {
  Attempt attempt{.state = StateOf(row)};
  int64_t newest = 0;
  for (const Cell& cell : row.cells) {
    newest = std::max(newest, cell.version);
    if (!cell.qualifier.starts_with(kLoadsCellPrefix)) continue;
    for (const auto& [month, loads] : Deserialize<StoredLoads>(cell.value)) {
      attempt.loads[month].insert(loads.begin(), loads.end());
    }
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  attempt.idle = duration_cast<std::chrono::milliseconds>(now) - std::chrono::milliseconds(newest);
  attempt.row = std::move(row);
  return attempt;
}

}  // namespace

std::string Attempts::Begin() {
  const std::lock_guard lock(mutex_);
  return *running_.insert("attempt:" + NewToken()).first;
}

void Attempts::End(const std::string& key) {
  const std::lock_guard lock(mutex_);
  running_.erase(key);
}

void Attempts::Record(const std::string& key, const LoadsByMonth& loads,
                      std::optional<Attempt::State> state) {
  StoredRow row{key, {{kAliveCell, ""}}};
  if (!loads.empty()) {
    row.cells.push_back({std::string(kLoadsCellPrefix) + NewToken(), Serialize(loads)});
  }
  if (state) {
    row.cells.push_back({kStateCell, std::string(kStateNames.at(static_cast<size_t>(*state)))});
  }
  if (state == Attempt::State::kOpen) {
    // A sending that lands late must not undo an abort, so this cell is older than any other.
    row.cells.back().version = 1;
  }
  catalog_.client().Put(catalog_.ledger_table(), std::move(row));
}

bool Attempts::IsOpen(const std::string& key) {
  return StateOf(catalog_.client().Get(catalog_.ledger_table(), key)) == Attempt::State::kOpen;
}

std::vector<Attempt> Attempts::List() {
  std::vector<Attempt> attempts;
  const auto keep = [&](std::vector<StoredRow>& rows) {
    const std::lock_guard lock(mutex_);
    for (StoredRow& row : rows) {
      if (!running_.contains(row.key)) attempts.push_back(ParseAttempt(std::move(row)));
    }
  };
  catalog_.client().ReadAll(catalog_.ledger_table(), {.range = {"attempt:", "attempt;"}}, keep);
  return attempts;
}

void Attempts::Forget(const std::vector<Attempt>& attempts) {
  constexpr size_t kRowsPerCall = 1000;
  std::vector<StoredRow> rows;
  for (const Attempt& attempt : attempts) {
    rows.push_back(attempt.row);
    if (rows.size() == kRowsPerCall || &attempt == &attempts.back()) {
      catalog_.client().DeleteRows(catalog_.ledger_table(), std::exchange(rows, {}));
    }
  }
}

}  // namespace cdrstore::hbase
