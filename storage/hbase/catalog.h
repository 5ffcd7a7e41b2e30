#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "record/wall_time.h"
#include "storage/hbase/admin.h"
#include "storage/hbase/key_format.h"

namespace cdrstore::hbase {

inline constexpr const char* kStoreAttribute = "cdrstore.store";

// The tables of one store. Thread-safe.
//
// Each carries the store's id as an attribute, and one that does not is never written or dropped.
// The months are also listed in the ledger table, so that reading needs no master, and so that a
// table that went missing is not taken for an empty month.
class Catalog {
 public:
  // Makes the namespace and the ledger table if they are new. Throws kInvalid if the store was
  // made with other key settings, and kFailed if the table is somebody else's.
  explicit Catalog(const HbaseSettings& settings);

  std::string TableOf(Month month) const;
  // Ascending.
  std::vector<Month> Months();
  bool Has(Month month);
  // Makes the month's table if it is new. Call it before writing or deleting rows.
  void PrepareForWrites(Month month);
  void Drop(Month month);
  // Throws kDamaged if a table is missing, or was altered so that it loses rows.
  void Verify();

  // Announces that rows will go which the store showed before change `number`.
  void AnnounceRemoval(Month month, uint64_t number);
  // The highest number announced for the month, or 0.
  uint64_t AnnouncedRemoval(Month month);

  Client& client() { return client_; }
  const HbaseSettings& settings() const { return client_.settings(); }
  const KeyFormat& keys() const { return keys_; }
  // Holds the log, and the engine's few other rows.
  const std::string& ledger_table() const { return ledger_table_; }

 private:
  void OpenLedgerTable();
  bool IsListed(Month month);
  void CheckRecordTable(const std::string& table, const std::optional<TableFacts>& facts) const;

  Client client_;
  Admin admin_{client_};
  KeyFormat keys_;
  std::string ledger_table_;
  std::string store_id_;

  std::mutex listed_mutex_;
  std::set<Month> listed_;
  std::mutex writable_mutex_;  // Held while a table is made.
  std::set<Month> writable_;
};

// 32 random hexadecimal digits.
std::string NewToken();

}  // namespace cdrstore::hbase
