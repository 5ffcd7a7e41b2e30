#include <snappy.h>

#include <algorithm>
#include <vector>

#include "base/bytes.h"
#include "storage/pack/pack_format.h"
#include "storage/pack/row_limits.h"

// One Snappy block of rows, each: subscriber (empty if it is that of the row before), time as a
// zigzag difference from the row before, load, type, text.
namespace cdrstore {
namespace {

// A query unpacks one fresh pack for each run, so they are small. They end between subscribers
// where they can.
constexpr size_t kFreshTargetBytes = 12 * 1024;
constexpr size_t kFreshFullBytes = 32 * 1024;
constexpr size_t kFreshLargestBytes =
    kFreshFullBytes + kMaxSubscriberBytes + kMaxTypeBytes + kMaxRecordBytes + 5 * kMaxVarintBytes;

class FreshEncoder final : public PackEncoder {
 public:
  bool ShouldEndBefore(const Row& next) const override {
    const size_t size = end_ - plain_.get();
    return size >= kFreshFullBytes || (size >= kFreshTargetBytes && next.subscriber != subscriber_);
  }

  void Add(const Row& row) override {
    if (row.subscriber == subscriber_) {
      Put("");
    } else {
      subscriber_ = Put(row.subscriber);
    }
    end_ = PutVarint(end_, ZigZag(row.time - time_));
    time_ = row.time;
    end_ = PutVarint(end_, row.load);
    Put(row.type);
    Put(row.text);
  }

  std::string_view Finish() override {
    size_t size = 0;
    snappy::RawCompress(plain_.get(), end_ - plain_.get(), packed_.get(), &size);
    end_ = plain_.get();
    subscriber_ = {};
    time_ = 0;
    return {packed_.get(), size};
  }

 private:
  std::string_view Put(std::string_view text) {
    char* start = PutVarint(end_, text.size());
    end_ = std::copy(text.begin(), text.end(), start);
    return {start, text.size()};
  }

  std::unique_ptr<char[]> plain_ = std::make_unique_for_overwrite<char[]>(kFreshLargestBytes);
  std::unique_ptr<char[]> packed_ =
      std::make_unique_for_overwrite<char[]>(snappy::MaxCompressedLength(kFreshLargestBytes));
  char* end_ = plain_.get();
  std::string_view subscriber_;
  WallTime time_ = 0;
};

class FreshDecoder final : public PackDecoder {
 public:
  std::span<const Row> Decode(std::string_view pack, std::string_view subscriber) override {
    ByteReader in(Uncompress(pack));
    rows_.clear();
    Row row;
    bool wanted = false;
    while (!in.rest().empty()) {
      if (const std::string_view next = in.String(); !next.empty()) {
        row.subscriber = next;
        wanted = subscriber.empty() || next == subscriber;
        if (!wanted && !rows_.empty()) break;
      }
      row.time = static_cast<WallTime>(static_cast<uint64_t>(row.time) + UnZigZag(in.Varint()));
      row.load = in.Varint();
      row.type = in.String();
      row.text = in.String();
      if (!IsWithinLimits(row))
        throw Error(ErrorKind::kDamaged, "a fresh pack has an impossible row");
      if (wanted) rows_.push_back(row);
    }
    return rows_;
  }

 private:
  std::string_view Uncompress(std::string_view pack) {
    size_t size = 0;
    if (snappy::GetUncompressedLength(pack.data(), pack.size(), &size) &&
        size <= kFreshLargestBytes) {
      if (size >= capacity_) {
        capacity_ = size + size / 4 + 1;
        plain_ = std::make_unique_for_overwrite<char[]>(capacity_);
      }
      if (snappy::RawUncompress(pack.data(), pack.size(), plain_.get())) {
        return {plain_.get(), size};
      }
    }
    throw Error(ErrorKind::kDamaged, "a fresh pack is not valid Snappy");
  }

  std::unique_ptr<char[]> plain_;
  size_t capacity_ = 0;
  std::vector<Row> rows_;
};

class FreshFormat final : public PackFormat {
 public:
  std::unique_ptr<PackEncoder> NewEncoder() const override {
    return std::make_unique<FreshEncoder>();
  }
  std::unique_ptr<PackDecoder> NewDecoder() const override {
    return std::make_unique<FreshDecoder>();
  }
};

}  // namespace

std::shared_ptr<const PackFormat> FreshPackFormat() { return std::make_shared<FreshFormat>(); }

}  // namespace cdrstore
