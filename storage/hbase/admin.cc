#include "storage/hbase/admin.h"

#include <Gateway.h>

#include <algorithm>
#include <climits>
#include <thread>

#include "base/error.h"

namespace cdrstore::hbase {
namespace {

// Values of HBase's enumerations.
constexpr int32_t kFixedPrefixBloom = 3;
constexpr int32_t kSnappyCompression = 3;
constexpr int32_t kFsyncDurability = 4;

thrift::TableName NameOf(const std::string& table) {
  const size_t colon = table.find(':');
  thrift::TableName name;
  name.space = colon == std::string::npos ? "default" : table.substr(0, colon);
  name.name = table.substr(colon + 1);
  return name;
}

thrift::Table DescriptorOf(const std::string& table, const TableSchema& schema) {
  thrift::Table descriptor;
  descriptor.name = NameOf(table);
  descriptor.attributes = schema.attributes;
  // By default a write is only in the data nodes' memory, and a power cut takes it.
  descriptor.__set_durability(kFsyncDurability);
  thrift::Family& family = descriptor.families.emplace_back();
  family.name = kFamily;
  if (schema.bloom_prefix_bytes > 0) {
    family.__set_compression(kSnappyCompression);
    family.__set_versions(INT32_MAX);
    family.__set_bloom_filter(kFixedPrefixBloom);
    family.configuration["RowPrefixBloomFilter.prefix_length"] =
        std::to_string(schema.bloom_prefix_bytes);
  }
  return descriptor;
}

void Exchange(Client& client, const std::string& table, std::chrono::milliseconds timeout,
              const std::function<void(thrift::GatewayClient&)>& step) {
  client.pool().Run({table, timeout, [](thrift::GatewayClient&) {}, step, /*about_schema=*/true});
}

}  // namespace

void Admin::Ask(const std::string& table, const Step& step) {
  Exchange(client_, table, client_.settings().read_timeout, step);
}

// A failure does not count if the change is there: another server or an earlier sending made it.
void Admin::Change(const std::string& table, const Step& step,
                   const std::function<bool()>& is_done) {
  if (is_done()) return;
  try {
    Exchange(client_, table, client_.settings().write_timeout, step);
  } catch (const Error&) {
    if (!is_done()) throw;
  }
}

bool Admin::Exists(const std::string& table) {
  bool exists = false;
  Ask(table, [&](auto& gateway) { exists = gateway.tableExists(NameOf(table)); });
  return exists;
}

std::optional<TableFacts> Admin::Describe(const std::string& table) {
  if (!Exists(table)) return std::nullopt;
  thrift::Table descriptor;
  Ask(table, [&](auto& gateway) { gateway.getTableDescriptor(descriptor, NameOf(table)); });
  TableFacts facts{.attributes = descriptor.attributes};
  for (const thrift::Family& family : descriptor.families) {
    if (family.name != kFamily) continue;
    facts.has_family = true;
    facts.keeps_all_versions = family.versions == INT32_MAX;
    facts.cells_expire = family.seconds_to_live != INT32_MAX;
  }
  return facts;
}

void Admin::CreateNamespace(const std::string& name) {
  thrift::Namespace space;
  space.name = name;
  const auto exists = [&] {
    std::vector<std::string> names;
    Ask(name, [&](auto& gateway) { gateway.listNamespaces(names); });
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  Change(
      name, [&](auto& gateway) { gateway.createNamespace(space); }, exists);
}

void Admin::Create(const std::string& table, const TableSchema& schema) {
  const thrift::Table descriptor = DescriptorOf(table, schema);
  CreateNamespace(descriptor.name.space);
  Change(
      table, [&](auto& gateway) { gateway.createTable(descriptor, schema.split_points); },
      [&] { return Exists(table); });
}

void Admin::AwaitAvailable(const std::string& table) {
  const auto deadline = std::chrono::steady_clock::now() + client_.settings().write_timeout;
  while (true) {
    bool available = false;
    Ask(table, [&](auto& gateway) { available = gateway.isTableAvailable(NameOf(table)); });
    if (available) return;
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(ErrorKind::kUnavailable, "the HBase table {} is disabled or not yet open", table);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void Admin::Drop(const std::string& table) {
  const thrift::TableName name = NameOf(table);
  const auto is_disabled = [&] {
    bool disabled = !Exists(table);
    if (!disabled) Ask(table, [&](auto& gateway) { disabled = gateway.isTableDisabled(name); });
    return disabled;
  };
  Change(
      table, [&](auto& gateway) { gateway.disableTable(name); }, is_disabled);
  Change(
      table, [&](auto& gateway) { gateway.deleteTable(name); }, [&] { return !Exists(table); });
}

std::vector<Region> Admin::Regions(const std::string& table) {
  std::vector<thrift::RegionLocation> locations;
  Ask(table, [&](auto& gateway) { gateway.getAllRegionLocations(locations, table); });
  std::vector<Region> regions;
  for (const auto& location : locations) {
    if (location.region.replica != 0) continue;
    regions.push_back(
        {location.region.start, fmt::format("{}:{}", location.server.host, location.server.port)});
  }
  std::sort(regions.begin(), regions.end(),
            [](const Region& left, const Region& right) { return left.start < right.start; });
  return regions;
}

}  // namespace cdrstore::hbase
