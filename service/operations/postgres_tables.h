#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "service/operations/postgres_connection.h"
#include "storage/ledger_entry.h"

namespace cdrstore {

// Which change of which store the copy shows.
struct CopyPosition {
  std::string store_id;  // Empty in a new copy.
  uint64_t change_number = 0;
  uint64_t change_mark = 0;
};

// The SQL of the copy: one transaction on its tables, which are made on first use. Without Commit,
// the connection must not be used again.
class PostgresTables {
 public:
  // Waits for any other process that is updating the copy.
  PostgresTables(PostgresConnection& database, const std::string& schema);

  CopyPosition Position();
  void Commit(const CopyPosition& position);

  std::set<Month> Months();
  // A new month is filled first and attached then, which is quicker and keeps no reader waiting.
  void CreateMonth(Month month);
  void AttachMonth(Month month);
  void DropMonth(Month month);

  void NoteLoad(const LedgerEntry& entry);
  void RemoveLoad(LoadId load);
  void RemoveRepeatedRows(LoadId load);

 private:
  PostgresConnection& database_;
};

}  // namespace cdrstore
