#include "storage/hbase/scan_page.h"

#include <gateway_types.h>

namespace cdrstore::hbase {
namespace {

namespace wire = apache::thrift::protocol;
using wire::TProtocol;

// `read(number, type)` reads a field and returns true, or returns false to have it skipped.
template <typename Read>
void ReadFields(TProtocol& in, Read read) {
  std::string name;
  wire::TType type{};
  int16_t number = 0;
  for (in.readFieldBegin(name, type, number); type != wire::T_STOP;
       in.readFieldBegin(name, type, number)) {
    if (!read(number, type)) in.skip(type);
  }
}

uint32_t ReadStructCount(TProtocol& in) {
  wire::TType type{};
  uint32_t count = 0;
  in.readListBegin(type, count);
  if (type != wire::T_STRUCT)
    throw wire::TProtocolException(wire::TProtocolException::INVALID_DATA);
  return count;
}

}  // namespace

void ScanPage::Clear() {
  bytes_.release();
  cells_ = std::vector<Cell>();
  rows_ = 0;
}

void ScanPage::Read(TProtocol& in) {
  Clear();
  transport_ = in.getTransport().get();
  std::string method;
  wire::TMessageType kind{};
  int32_t sequence = 0;
  in.readMessageBegin(method, kind, sequence);
  if (kind != wire::T_REPLY) {
    apache::thrift::TApplicationException failure;
    failure.read(&in);
    throw apache::thrift::TException(failure.what());
  }
  bool answered = false;
  thrift::IoError error;
  ReadFields(in, [&](int16_t number, wire::TType type) {
    if (number == 1 && type == wire::T_STRUCT) return error.read(&in) > 0;
    if (number != 0 || type != wire::T_LIST) return false;
    rows_ = ReadStructCount(in);
    cells_.reserve(rows_);
    for (size_t row = 0; row < rows_; ++row) ReadRow(in);
    return answered = true;
  });
  if (!answered) throw thrift::IoError(std::move(error));
}

// The field numbers are those of Result and Cell in gateway.thrift.
void ScanPage::ReadRow(TProtocol& in) {
  const size_t first = cells_.size();
  std::string_view key;
  const auto read_cell_field = [&](int16_t number, wire::TType type) {
    Cell& cell = cells_.back();
    if (type == wire::T_STRING) {
      const std::string_view bytes = ReadBytes(in);
      if (number == 2) cell.qualifier = bytes;
      if (number == 3) cell.value = bytes;
      return true;
    }
    return number == 4 && type == wire::T_I64 && in.readI64(cell.version) > 0;
  };
  ReadFields(in, [&](int16_t number, wire::TType type) {
    if (number == 1 && type == wire::T_STRING) {
      key = ReadBytes(in);
      return true;
    }
    if (number != 2 || type != wire::T_LIST) return false;
    for (uint32_t left = ReadStructCount(in); left > 0; --left) {
      cells_.emplace_back();
      ReadFields(in, read_cell_field);
    }
    return true;
  });
  if (cells_.size() == first) throw wire::TProtocolException("a scan gave a row without cells");
  for (size_t cell = first; cell < cells_.size(); ++cell) cells_[cell].key = key;
}

std::string_view ScanPage::ReadBytes(TProtocol& in) {
  int32_t size = 0;
  in.readI32(size);
  if (size < 0) throw wire::TProtocolException(wire::TProtocolException::NEGATIVE_SIZE);
  if (size == 0) return {};
  void* bytes = bytes_.allocate(size, 1);
  transport_->readAll(static_cast<uint8_t*>(bytes), size);
  return {static_cast<const char*>(bytes), static_cast<size_t>(size)};
}

}  // namespace cdrstore::hbase
