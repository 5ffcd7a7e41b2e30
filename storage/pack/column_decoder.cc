#include "storage/pack/column_format.h"
#include "storage/pack/compression.h"
#include "storage/pack/row_printer.h"
#include "storage/pack/segment.h"

namespace cdrstore::pack {
namespace {

// Enough for a usual page. Later pieces grow, as stopping and starting has a cost.
constexpr size_t kFirstRows = 64;

struct Workspace {
  Scratch text;
  RowPrinter printer;
};

// Decoders are made for every query, and fresh buffers would cost it more in page faults than in
// decoding. So each thread keeps those of its last few.
constexpr size_t kSpareWorkspaces = 8;
thread_local std::array<std::unique_ptr<Workspace>, kSpareWorkspaces> spare_workspaces;

class ColumnDecoder final : public PackDecoder {
 public:
  explicit ColumnDecoder(const Codebook& book) : book_(book) {}

  ~ColumnDecoder() override {
    for (auto& spare : spare_workspaces) {
      if (!spare) spare = std::move(workspace_);
    }
  }

  std::span<const Row> Decode(std::string_view pack, std::string_view subscriber) override {
    return Decode(pack, subscriber, SIZE_MAX);
  }

  std::span<const Row> DecodeFirst(std::string_view pack, std::string_view subscriber) override {
    return Decode(pack, subscriber, kFirstRows);
  }

  bool has_more() const override { return workspace_ && workspace_->printer.rows_left() > 0; }

  std::span<const Row> DecodeMore() override {
    RowPrinter& printer = workspace_->printer;
    const size_t given = printer.rows().size();
    printer.PrintRows(3 * given);
    return std::span(printer.rows()).subspan(given);
  }

 private:
  std::span<const Row> Decode(std::string_view pack, std::string_view subscriber, size_t rows) {
    if (!workspace_) TakeWorkspace();
    ByteReader in(pack);
    const uint64_t bytes = in.Varint();
    Require(bytes <= kMaxPackBytes);
    // Lengths and field numbers add at most four bytes to each byte of a record, or to a row.
    ByteReader text(ReadCompressed(in, 5 * (bytes + kMaxPackRows), workspace_->text));
    RowPrinter& printer = workspace_->printer;
    printer.StartPack(book_, bytes);
    const SubscriberKey wanted = SubscriberKey::Of(subscriber);
    Segment segment;
    for (uint64_t left = in.Varint(); left > 0; --left) {
      segment = ReadSegment(in, segment.subscriber);
      const std::string_view share = text.Bytes(segment.text_bytes);
      if (!subscriber.empty() && segment.subscriber != wanted) continue;
      printer.StartSegment(segment, share);
      printer.PrintRows(rows);
    }
    Require(in.rest().empty() && text.rest().empty());
    return printer.rows();
  }

  void TakeWorkspace() {
    for (auto& spare : spare_workspaces) {
      if (!workspace_) workspace_ = std::move(spare);
    }
    if (!workspace_) workspace_ = std::make_unique<Workspace>();
  }

  const Codebook& book_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace

std::unique_ptr<PackDecoder> NewColumnDecoder(const Codebook& book) {
  return std::make_unique<ColumnDecoder>(book);
}

}  // namespace cdrstore::pack
