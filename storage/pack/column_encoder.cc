#include "storage/pack/column_format.h"
#include "storage/pack/compression.h"
#include "storage/pack/row_limits.h"
#include "storage/pack/row_splitter.h"
#include "storage/pack/segment.h"

namespace cdrstore::pack {
namespace {

// A pack ends between subscribers once it is worth its key, and within one once it would make a
// short page decode too much.
constexpr size_t kEnoughRows = 256;
constexpr size_t kEnoughText = size_t{8} << 10;
constexpr size_t kMostRows = 1024;
constexpr size_t kMostBytes = size_t{256} << 10;

class ColumnEncoder final : public PackEncoder {
 public:
  explicit ColumnEncoder(const Codebook& book) : book_(book), splitter_(book) {}

  bool ShouldEndBefore(const Row& next) const override {
    if (segment_rows_ >= kMostRows || bytes_ >= kMostBytes) return true;
    return (rows_ >= kEnoughRows || segment_text_start_ >= kEnoughText) &&
           next.subscriber != subscriber_;
  }

  void Add(const Row& row) override {
    CheckLimits(row);
    if (segment_rows_ == 0 || row.subscriber != subscriber_) StartSegment(row.subscriber);
    ++rows_;
    ++segment_rows_;
    bytes_ += row.type.size() + row.text.size();
    splitter_.Split(
        row, [this](const SlotCode& slot, uint64_t value)
                 __attribute__((always_inline)) { return Code(slot, value); });
  }

  std::string_view Finish() override {
    EndSegment();
    pack_.clear();
    AppendVarint(pack_, bytes_);
    AppendCompressed(pack_, splitter_.text(), book_.codec);
    AppendVarint(pack_, segment_count_);
    pack_ += segments_;
    segments_.clear();
    splitter_.text().clear();
    previous_ = {};
    rows_ = bytes_ = segment_count_ = segment_text_start_ = 0;
    return pack_;
  }

 private:
  // Nothing may be written that a decoder would refuse.
  void CheckLimits(const Row& row) const {
    if (!IsWithinLimits(row)) {
      throw Error(ErrorKind::kFailed, "cannot pack a row that is past the limits of a record");
    }
    if (rows_ == kMaxPackRows || bytes_ + 2 * kMaxRecordBytes > kMaxPackBytes) {
      throw Error(ErrorKind::kFailed, "cannot add a row to a full pack");
    }
  }

  [[gnu::always_inline]] Way Code(const SlotCode& slot, uint64_t value) {
    auto [way, number] = splitter_.Explain(slot, value);
    const BinTable::Range* range = slot.table.Find(way, number);
    if (range == nullptr) [[unlikely]] {
      number = value;
      range = slot.table.Find(Way::kAbsolute, value);
    }
    writer_.Add(slot.table, *range, number);
    return range->way;
  }

  void StartSegment(std::string_view subscriber) {
    EndSegment();
    subscriber_ = subscriber;
    bytes_ += subscriber.size();
    splitter_.StartSubscriber(subscriber);
  }

  void EndSegment() {
    if (segment_rows_ == 0) return;
    const Segment segment{SubscriberKey::Of(subscriber_), segment_rows_,
                          splitter_.text().size() - segment_text_start_, writer_.Finish()};
    AppendSegment(segments_, segment, previous_);
    previous_ = segment.subscriber;
    ++segment_count_;
    segment_rows_ = 0;
    segment_text_start_ = splitter_.text().size();
  }

  const Codebook& book_;
  RowSplitter splitter_;
  BinWriter writer_;
  std::string subscriber_;
  SubscriberKey previous_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  size_t segment_count_ = 0;
  size_t segment_rows_ = 0;
  size_t segment_text_start_ = 0;
  std::string segments_;
  std::string pack_;
};

}  // namespace

std::unique_ptr<PackEncoder> NewColumnEncoder(const Codebook& book) {
  return std::make_unique<ColumnEncoder>(book);
}

}  // namespace cdrstore::pack
