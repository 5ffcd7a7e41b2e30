#include "storage/hbase/foreign_table.h"

#include "base/error.h"
#include "storage/hbase/catalog.h"

namespace cdrstore {

void ReadForeignTable(const HbaseSettings& settings, const std::string& table,
                      const std::function<void(std::string_view, std::string_view)>& visit) {
  hbase::Client client(settings);
  const auto facts = hbase::Admin(client).Describe(table);
  if (!facts) throw Error(ErrorKind::kInvalid, "HBase has no table {}", table);
  if (!facts->has_family) {
    throw Error(ErrorKind::kInvalid, "{} has no column family {}", table, hbase::kFamily);
  }
  if (facts->attributes.contains(hbase::kStoreAttribute)) {
    throw Error(ErrorKind::kInvalid,
                "{} belongs to a cdrstore store, and may hold withdrawn or unfinished loads; copy "
                "that store with `cdrstore migrate`",
                table);
  }
  client.ReadAll(table, {.limit = 2000, .payload_only = true, .bulk = true},
                 [&](const std::vector<hbase::StoredRow>& rows) {
                   for (const hbase::StoredRow& row : rows) visit(row.key, row.cells.at(0).value);
                 });
}

}  // namespace cdrstore
