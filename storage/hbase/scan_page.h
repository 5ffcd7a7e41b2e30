#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace apache::thrift::protocol {
class TProtocol;
}
namespace apache::thrift::transport {
class TTransport;
}

namespace cdrstore::hbase {

// The reply to one getScannerResults call. Thrift's generated reader allocates three times for
// each row, which would be most of a query's work here; this one does so a few times for a page.
class ScanPage {
 public:
  struct Cell {
    std::string_view key;
    std::string_view qualifier;
    std::string_view value;
    int64_t version = 0;
  };

  // Throws as the generated client does.
  void Read(apache::thrift::protocol::TProtocol& in);
  // Gives the memory back.
  void Clear();

  // In the order of the scan; within a row, by qualifier and then newest first.
  const std::vector<Cell>& cells() const { return cells_; }
  size_t rows() const { return rows_; }

 private:
  void ReadRow(apache::thrift::protocol::TProtocol& in);
  std::string_view ReadBytes(apache::thrift::protocol::TProtocol& in);

  apache::thrift::transport::TTransport* transport_ = nullptr;  // During Read.
  std::pmr::monotonic_buffer_resource bytes_{64 << 10};
  std::vector<Cell> cells_;
  size_t rows_ = 0;
};

}  // namespace cdrstore::hbase
