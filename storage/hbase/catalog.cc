#include "storage/hbase/catalog.h"

#include <unistd.h>

#include <array>

#include "base/error.h"

namespace cdrstore::hbase {
namespace {

// Attributes of the ledger table.
constexpr const char* kFormatAttribute = "cdrstore.format";
constexpr const char* kKeysAttribute = "cdrstore.keys";
constexpr const char* kEngineFormat = "1";

// A month's row in the ledger table. The version of its `removal` cell is a change number, and
// HBase keeps the highest.
constexpr std::string_view kMonthPrefix = "month:";
constexpr const char* kListedCell = "listed";
constexpr const char* kRemovalCell = "removal";

std::string MonthKey(Month month) { return fmt::format("{}{:06}", kMonthPrefix, month.yyyymm); }

bool SaysListed(const StoredRow& row) {
  const Cell* cell = row.Find(kListedCell);
  return cell != nullptr && cell->value == "yes";
}

std::string AttributeOf(const TableFacts& facts, const std::string& name) {
  const auto found = facts.attributes.find(name);
  return found == facts.attributes.end() ? "" : found->second;
}

Error NotOurs(const std::string& table) {
  return {ErrorKind::kUnavailable,
          "the HBase table {} was not made by this store and is left alone; set "
          "storage.hbase.namespace to another, and read old tables with `cdrstore import-hbase`",
          table};
}

}  // namespace

std::string NewToken() {
  std::array<uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0) throw SystemError("cannot make", "a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

Catalog::Catalog(const HbaseSettings& settings)
    : client_(settings), keys_(settings.keys), ledger_table_(settings.table_namespace + ":ledger") {
  OpenLedgerTable();
}

void Catalog::OpenLedgerTable() {
  const std::string keys = settings().keys.ToString();
  std::optional<TableFacts> facts;
  while (!(facts = admin_.Describe(ledger_table_))) {
    admin_.Create(ledger_table_, {.attributes = {{kStoreAttribute, NewToken()},
                                                 {kFormatAttribute, kEngineFormat},
                                                 {kKeysAttribute, keys}}});
  }
  store_id_ = AttributeOf(*facts, kStoreAttribute);
  if (store_id_.empty()) throw Error(ErrorKind::kFailed, "{}", NotOurs(ledger_table_).what());
  if (const std::string format = AttributeOf(*facts, kFormatAttribute); format != kEngineFormat) {
    throw Error(ErrorKind::kFailed,
                "{} has format {}, and this cdrstore reads format {}; use a newer one",
                ledger_table_, format, kEngineFormat);
  }
  if (const std::string fixed = AttributeOf(*facts, kKeysAttribute); fixed != keys) {
    throw Error(ErrorKind::kInvalid,
                "storage.hbase says {{{}}}, but the store was made with {{{}}}; set it back, or "
                "use `cdrstore migrate` to copy the store into a new namespace",
                keys, fixed);
  }
  admin_.AwaitAvailable(ledger_table_);
}

std::string Catalog::TableOf(Month month) const {
  return settings().table_namespace + ":" + month.TableName();
}

std::vector<Month> Catalog::Months() {
  std::vector<Month> months;
  const KeyRange all{MonthKey({}), MonthKey({999999})};
  client_.ReadAll(ledger_table_, {.range = all}, [&](const std::vector<StoredRow>& rows) {
    for (const StoredRow& row : rows) {
      const auto month = Month::Parse(std::string_view(row.key).substr(kMonthPrefix.size()));
      if (month && SaysListed(row)) months.push_back(*month);
    }
  });
  const std::lock_guard lock(listed_mutex_);
  listed_ = {months.begin(), months.end()};
  return months;
}

bool Catalog::IsListed(Month month) {
  return SaysListed(client_.Get(ledger_table_, MonthKey(month)));
}

bool Catalog::Has(Month month) {
  std::unique_lock lock(listed_mutex_);
  if (listed_.contains(month)) return true;
  lock.unlock();
  if (!IsListed(month)) return false;
  lock.lock();
  listed_.insert(month);
  return true;
}

void Catalog::CheckRecordTable(const std::string& table,
                               const std::optional<TableFacts>& facts) const {
  if (!facts) {
    throw Error(ErrorKind::kDamaged, "the HBase table {} is missing; restore it", table);
  }
  if (AttributeOf(*facts, kStoreAttribute) != store_id_) throw NotOurs(table);
  if (!facts->keeps_all_versions || facts->cells_expire) {
    throw Error(ErrorKind::kDamaged,
                "the HBase table {} was altered so that it loses records; its family {} needs "
                "VERSIONS => 2147483647 and TTL => 'FOREVER'",
                table, kFamily);
  }
}

void Catalog::PrepareForWrites(Month month) {
  const std::lock_guard lock(writable_mutex_);
  if (writable_.contains(month)) return;
  const std::string table = TableOf(month);
  const bool listed = IsListed(month);
  if (!listed) {
    admin_.Create(table, {.attributes = {{kStoreAttribute, store_id_}},
                          .bloom_prefix_bytes = keys_.prefix_bytes(),
                          .split_points = keys_.SplitPoints(settings().regions)});
  }
  CheckRecordTable(table, admin_.Describe(table));
  if (!listed) {
    admin_.AwaitAvailable(table);
    client_.Put(ledger_table_, {MonthKey(month), {{kListedCell, "yes"}}});
  }
  writable_.insert(month);
}

void Catalog::Drop(Month month) {
  const std::string table = TableOf(month);
  const auto facts = admin_.Describe(table);
  if (facts && AttributeOf(*facts, kStoreAttribute) == store_id_) admin_.Drop(table);
  client_.Put(ledger_table_, {MonthKey(month), {{kListedCell, "no"}}});
  const std::scoped_lock lock(writable_mutex_, listed_mutex_);
  writable_.erase(month);
  listed_.erase(month);
}

void Catalog::Verify() {
  for (const Month month : Months()) {
    CheckRecordTable(TableOf(month), admin_.Describe(TableOf(month)));
  }
}

void Catalog::AnnounceRemoval(Month month, uint64_t number) {
  client_.Put(ledger_table_, {MonthKey(month), {{kRemovalCell, "", static_cast<int64_t>(number)}}});
}

uint64_t Catalog::AnnouncedRemoval(Month month) {
  const StoredRow row = client_.Get(ledger_table_, MonthKey(month));
  const Cell* cell = row.Find(kRemovalCell);
  return cell != nullptr ? cell->version : 0;
}

}  // namespace cdrstore::hbase
