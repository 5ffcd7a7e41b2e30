#include "storage/hbase/client.h"

#include <Gateway.h>

#include <algorithm>
#include <climits>

#include "base/bytes.h"

namespace cdrstore::hbase {
namespace {

using thrift::GatewayClient;

StoredRow FromThrift(thrift::Result&& result) {
  StoredRow row{.key = std::move(result.key)};
  row.cells.reserve(result.cells.size());
  for (thrift::Cell& cell : result.cells) {
    row.cells.push_back({std::move(cell.qualifier), std::move(cell.value), cell.version});
  }
  return row;
}

thrift::Put ToThrift(StoredRow&& row) {
  thrift::Put put;
  put.key = std::move(row.key);
  for (Cell& cell : row.cells) {
    thrift::Cell& added = put.cells.emplace_back();
    added.family = kFamily;
    added.qualifier = std::move(cell.qualifier);
    added.value = std::move(cell.value);
    if (cell.version != kNow) added.__set_version(cell.version);
  }
  return put;
}

thrift::Column ColumnOf(std::string_view qualifier) {
  thrift::Column column;
  column.family = kFamily;
  column.__set_qualifier(std::string(qualifier));
  return column;
}

thrift::Scan ToThrift(const Scan& scan) {
  thrift::Scan out;
  out.start = scan.range.start;
  out.stop = scan.range.stop;
  out.reversed = scan.reversed;
  out.limit = out.rows_per_call = static_cast<int32_t>(scan.limit);
  out.versions = scan.all_versions ? INT32_MAX : 1;
  out.cache_blocks = !scan.bulk;
  if (scan.payload_only) out.__set_columns({ColumnOf(kPayload)});
  std::string filter = scan.keys_only ? "KeyOnlyFilter()" : "";
  if (!scan.only_versions.empty()) {
    // The range lets HBase skip whole files; the list picks the cells.
    thrift::VersionRange range;
    range.first = static_cast<int64_t>(scan.only_versions.front());
    range.past_last = static_cast<int64_t>(scan.only_versions.back() + 1);
    out.__set_version_range(range);
    filter += filter.empty() ? "TimestampsFilter(" : " AND TimestampsFilter(";
    for (const uint64_t version : scan.only_versions) filter += std::to_string(version) + ",";
    filter.back() = ')';
  }
  if (!filter.empty()) out.__set_filter(filter);
  return out;
}

void SendDeletes(Client& client, const std::string& table,
                 const std::vector<thrift::Delete>& deletes) {
  if (deletes.empty()) return;
  std::vector<thrift::Delete> unused;
  client.pool().Run({table, client.settings().write_timeout,
                     [&](GatewayClient& gateway) { gateway.send_deleteMultiple(table, deletes); },
                     [&](GatewayClient& gateway) { gateway.recv_deleteMultiple(unused); }});
}

}  // namespace

const Cell* StoredRow::Find(std::string_view qualifier) const {
  const auto found = std::find_if(cells.begin(), cells.end(),
                                  [&](const Cell& cell) { return cell.qualifier == qualifier; });
  return found == cells.end() ? nullptr : &*found;
}

StoredRow Client::Get(const std::string& table, const std::string& key) {
  thrift::Get get;
  get.key = key;
  thrift::Result result;
  pool_.Run({table, settings_.read_timeout,
             [&](GatewayClient& gateway) { gateway.send_get(table, get); },
             [&](GatewayClient& gateway) { gateway.recv_get(result); }});
  return FromThrift(std::move(result));
}

std::vector<StoredRow> Client::Read(const std::string& table, const Scan& scan) {
  ScanPage page;
  BeginRead(table, scan, page)->Finish();
  std::vector<StoredRow> rows;
  for (const ScanPage::Cell& cell : page.cells()) {
    if (rows.empty() || rows.back().key != cell.key) rows.push_back({std::string(cell.key)});
    rows.back().cells.push_back(
        {std::string(cell.qualifier), std::string(cell.value), cell.version});
  }
  return rows;
}

Client::Pending Client::BeginRead(const std::string& table, const Scan& scan, ScanPage& page) {
  auto send = [table, request = ToThrift(scan)](GatewayClient& gateway) {
    gateway.send_getScannerResults(table, request, request.limit);
  };
  const auto receive = [&page](GatewayClient& gateway) { page.Read(*gateway.getInputProtocol()); };
  const auto timeout = scan.bulk ? settings_.write_timeout : settings_.read_timeout;
  return std::make_unique<GatewayPool::Call>(pool_,
                                             Request{table, timeout, std::move(send), receive});
}

void Client::ReadAll(const std::string& table, Scan scan,
                     const std::function<void(std::vector<StoredRow>&)>& visit) {
  for (bool more = true; more;) {
    std::vector<StoredRow> rows = Read(table, scan);
    if (!rows.empty()) scan.range.start = rows.back().key + '\0';
    // HBase would take equal keys to mean that one row.
    more = rows.size() == scan.limit && scan.range.start != scan.range.stop;
    visit(rows);
  }
}

void Client::Put(const std::string& table, StoredRow row) {
  const std::vector<thrift::Put> puts = {ToThrift(std::move(row))};
  pool_.Run({table, settings_.write_timeout,
             [&](GatewayClient& gateway) { gateway.send_putMultiple(table, puts); },
             [](GatewayClient& gateway) { gateway.recv_putMultiple(); }});
}

bool Client::PutIfAbsent(const std::string& table, StoredRow row) {
  const thrift::Put put = ToThrift(std::move(row));
  const thrift::Cell& checked = put.cells.at(0);
  bool written = false;
  pool_.Run({table, settings_.write_timeout,
             [&](GatewayClient& gateway) {
               // An empty value matches an absent cell.
               gateway.send_checkAndPut(table, put.key, checked.family, checked.qualifier, "", put);
             },
             [&](GatewayClient& gateway) { written = gateway.recv_checkAndPut(); }});
  return written;
}

uint64_t Client::Increment(const std::string& table, const std::string& key, uint64_t amount) {
  thrift::Increment increment;
  increment.key = key;
  thrift::Addend& addend = increment.addends.emplace_back();
  addend.family = kFamily;
  addend.qualifier = kPayload;
  addend.amount = static_cast<int64_t>(amount);
  thrift::Result result;
  pool_.Run({table, settings_.write_timeout,
             [&](GatewayClient& gateway) { gateway.send_increment(table, increment); },
             [&](GatewayClient& gateway) { gateway.recv_increment(result); }});
  return ByteReader(result.cells.empty() ? std::string_view() : result.cells[0].value).Ordered();
}

void Client::DeleteCells(const std::string& table, const std::vector<StoredRow>& rows) {
  std::vector<thrift::Delete> deletes;
  for (const StoredRow& row : rows) {
    if (row.cells.empty()) continue;  // HBase would delete the whole row.
    thrift::Delete& added = deletes.emplace_back();
    added.key = row.key;
    added.__isset.columns = true;
    for (const Cell& cell : row.cells) {
      added.columns.emplace_back(ColumnOf(cell.qualifier)).__set_version(cell.version);
    }
  }
  SendDeletes(*this, table, deletes);
}

void Client::DeleteRows(const std::string& table, const std::vector<StoredRow>& rows) {
  std::vector<thrift::Delete> deletes;
  for (const StoredRow& row : rows) {
    thrift::Delete& added = deletes.emplace_back();
    added.key = row.key;
    int64_t newest = 0;
    for (const Cell& cell : row.cells) newest = std::max(newest, cell.version);
    added.__set_up_to_version(newest);
  }
  SendDeletes(*this, table, deletes);
}

}  // namespace cdrstore::hbase
