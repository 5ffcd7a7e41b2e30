#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "storage/hbase/client.h"

namespace cdrstore::hbase {

struct TableSchema {
  std::map<std::string, std::string> attributes;
  // If set, a table of records: Snappy, all versions, and a bloom filter on this many key bytes.
  size_t bloom_prefix_bytes = 0;
  std::vector<std::string> split_points;
};

struct TableFacts {
  std::map<std::string, std::string> attributes;
  bool has_family = false;
  bool keeps_all_versions = false;
  bool cells_expire = false;
};

struct Region {
  std::string start;
  std::string server;  // HOST:PORT.
};

// Calls about whole tables, named NAMESPACE:TABLE. Most of them need HBase's master.
class Admin {
 public:
  explicit Admin(Client& client) : client_(client) {}

  // Nothing if there is no such table.
  std::optional<TableFacts> Describe(const std::string& table);
  // Makes the table and its namespace, unless somebody else is quicker.
  void Create(const std::string& table, const TableSchema& schema);
  // Waits until a new table takes writes.
  void AwaitAvailable(const std::string& table);
  void Drop(const std::string& table);
  // In key order.
  std::vector<Region> Regions(const std::string& table);

 private:
  using Step = std::function<void(thrift::GatewayClient&)>;
  void Ask(const std::string& table, const Step& step);
  void Change(const std::string& table, const Step& step, const std::function<bool()>& is_done);
  bool Exists(const std::string& table);
  void CreateNamespace(const std::string& name);

  Client& client_;
};

}  // namespace cdrstore::hbase
