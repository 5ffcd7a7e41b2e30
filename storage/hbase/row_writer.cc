#include "storage/hbase/row_writer.h"

#include <Gateway.h>

namespace cdrstore::hbase {
namespace {

// HBase logs a warning for each call of over 5,000 rows.
constexpr size_t kPutRows = 2000;
constexpr size_t kPutBytes = 1 << 20;
// A cell that held a longer record gives its memory back.
constexpr size_t kReusedTextBytes = 1024;

}  // namespace

// Used again once it is written, as allocating its strings would be most of a load's work.
struct RowWriter::Batch {
  std::vector<thrift::Put> puts;
  size_t rows = 0;
  size_t bytes = 0;
  Client::Pending call;
};

RowWriter::RowWriter(Client& client, const KeyFormat& keys, std::string table)
    : client_(client), keys_(keys), table_(std::move(table)), filling_(std::make_unique<Batch>()) {}

RowWriter::~RowWriter() = default;

void RowWriter::Add(const Row& row) {
  Batch& batch = *filling_;
  if (batch.rows == batch.puts.size()) {
    thrift::Cell& added = batch.puts.emplace_back().cells.emplace_back();
    added.family = kFamily;
    added.qualifier = kPayload;
  }
  thrift::Put& put = batch.puts[batch.rows++];
  keys_.Encode(row, put.key);
  thrift::Cell& cell = put.cells.front();
  cell.value = row.text;
  if (cell.value.capacity() > kReusedTextBytes) cell.value.shrink_to_fit();
  cell.__set_version(static_cast<int64_t>(row.load));
  batch.bytes += row.text.size();
}

bool RowWriter::IsFull() const {
  return filling_->rows >= kPutRows || filling_->bytes >= kPutBytes;
}

void RowWriter::Send() {
  std::unique_ptr<Batch> next;
  if (sent_.size() < client_.settings().parallel_writes) {
    next = std::make_unique<Batch>();
  } else {
    next = std::move(sent_.front());
    sent_.pop_front();
    std::exchange(next->call, nullptr)->Finish();
    next->rows = next->bytes = 0;
  }
  Batch& batch = *sent_.emplace_back(std::exchange(filling_, std::move(next)));
  batch.puts.resize(batch.rows);
  const auto send = [this, &batch](thrift::GatewayClient& gateway) {
    gateway.send_putMultiple(table_, batch.puts);
  };
  const auto receive = [](thrift::GatewayClient& gateway) { gateway.recv_putMultiple(); };
  batch.call = std::make_unique<GatewayPool::Call>(
      client_.pool(), Request{table_, client_.settings().write_timeout, send, receive});
}

void RowWriter::Finish() {
  for (; !sent_.empty(); sent_.pop_front()) sent_.front()->call->Finish();
}

}  // namespace cdrstore::hbase
