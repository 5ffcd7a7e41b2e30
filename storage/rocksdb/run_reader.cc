#include "storage/rocksdb/run_reader.h"

#include <algorithm>

#include "storage/rocksdb/database.h"
#include "storage/rocksdb/pack_key.h"

namespace cdrstore {
namespace {

// Walks the packs of one run; a subclass says which, and which of their rows count.
class PackCursor : public RowCursor {
 public:
  const Row* Next() final {
    while (rows_.empty()) {
      if (!more_) return nullptr;
      ReadPack();
    }
    const Row* row = backwards_ ? &rows_.back() : &rows_.front();
    rows_ = backwards_ ? rows_.first(rows_.size() - 1) : rows_.subspan(1);
    return row;
  }

 protected:
  struct Pack {
    std::span<const Row> rows;
    bool more = false;
  };

  PackCursor(const Run& run, bool backwards, bool in_bulk)
      : run_(run), backwards_(backwards), in_bulk_(in_bulk) {}

  virtual void Seek(rocksdb::Iterator& packs) = 0;
  virtual Pack Unpack(std::string_view key, std::string_view value, PackDecoder& decoder) = 0;

 private:
  void Open() {
    rocksdb::ReadOptions options;
    options.iterate_lower_bound = &lower_bound_;
    options.iterate_upper_bound = &upper_bound_;
    options.fill_cache = !in_bulk_;
    packs_.reset(run_.table->db().NewIterator(options, run_.table->family()));
    decoder_ = run_.format->NewDecoder();
    Seek(*packs_);
  }

  void ReadPack() try {
    if (!packs_) {
      Open();
    } else if (backwards_) {
      packs_->Prev();
    } else if (!decoder_->has_more()) {
      packs_->Next();
    }
    Check(packs_->status(), "read records");
    const Pack pack = packs_->Valid() ? Unpack(packs_->key().ToStringView(),
                                               packs_->value().ToStringView(), *decoder_)
                                      : Pack{};
    rows_ = pack.rows;
    more_ = pack.more;
    if (!more_) packs_.reset();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kDamaged) run_.damaged = true;
    throw;
  }

  const Run& run_;
  const bool backwards_;
  const bool in_bulk_;
  const std::string first_key_ = RunStartKey(run_.info.id);
  const std::string end_key_ = RunStartKey(run_.info.id + 1);
  const rocksdb::Slice lower_bound_ = first_key_;
  const rocksdb::Slice upper_bound_ = end_key_;
  std::unique_ptr<rocksdb::Iterator> packs_;
  std::unique_ptr<PackDecoder> decoder_;
  std::span<const Row> rows_;
  bool more_ = true;
};

class SubscriberCursor final : public PackCursor {
 public:
  SubscriberCursor(const Run& run, const SubscriberRange& range)
      : PackCursor(run, range.order == Order::kNewestFirst, /*in_bulk=*/false),
        range_(range),
        from_key_(SeekKey(run.info.id, range.subscriber, range.from)),
        past_key_(SeekKey(run.info.id, range.subscriber, range.to + 1)) {}

 private:
  void Seek(rocksdb::Iterator& packs) override {
    if (range_.order == Order::kOldestFirst) return packs.Seek(from_key_);
    packs.Seek(past_key_);
    if (!packs.Valid() && packs.status().ok()) packs.SeekToLast();
  }

  Pack Unpack(std::string_view key, std::string_view value, PackDecoder& decoder) override {
    if (key < from_key_) return {};
    const bool forwards = range_.order == Order::kOldestFirst;
    const std::span<const Row> rows = !forwards ? decoder.Decode(value, range_.subscriber)
                                      : decoder.has_more()
                                          ? decoder.DecodeMore()
                                          : decoder.DecodeFirst(value, range_.subscriber);
    const auto first = std::ranges::lower_bound(rows, range_.from, {}, &Row::time);
    const auto end = std::ranges::upper_bound(first, rows.end(), range_.to, {}, &Row::time);
    if (!forwards) return {{first, end}, first == rows.begin()};
    if (decoder.has_more()) return {{first, end}, end == rows.end()};
    return {{first, end}, key < past_key_ && SubscriberContinues(key)};
  }

  const SubscriberRange range_;
  const std::string from_key_;
  const std::string past_key_;
};

class SpanCursor final : public PackCursor {
 public:
  SpanCursor(const Run& run, SubscriberSpan span)
      : PackCursor(run, /*backwards=*/false, /*in_bulk=*/true),
        run_id_(run.info.id),
        span_(std::move(span)) {}

 private:
  void Seek(rocksdb::Iterator& packs) override {
    packs.Seek(SeekKey(run_id_, span_.first, kEarliestTime));
  }

  Pack Unpack(std::string_view /*key*/, std::string_view value, PackDecoder& decoder) override {
    const std::span<const Row> rows = decoder.Decode(value, "");
    const auto first_from = [&](std::string_view subscriber) {
      return std::ranges::partition_point(rows, [&](const Row& row) {
        return std::is_lt(CompareReversed(row.subscriber, subscriber));
      });
    };
    const auto end = span_.end.empty() ? rows.end() : first_from(span_.end);
    return {{first_from(span_.first), end}, end == rows.end()};
  }

  const uint64_t run_id_;
  const SubscriberSpan span_;
};

template <typename Cursor, typename Bounds>
std::unique_ptr<RowCursor> ReadAll(const Runs& runs, const Bounds& bounds, Order order) {
  std::vector<std::unique_ptr<RowCursor>> cursors;
  cursors.reserve(runs.size());
  for (const auto& run : runs) cursors.push_back(std::make_unique<Cursor>(*run, bounds));
  return MergeCursors(std::move(cursors), order);
}

}  // namespace

std::unique_ptr<RowCursor> ReadSubscriber(const Runs& runs, const SubscriberRange& range) {
  return ReadAll<SubscriberCursor>(runs, range, range.order);
}

std::unique_ptr<RowCursor> ReadSpan(const Runs& runs, const SubscriberSpan& span) {
  return ReadAll<SpanCursor>(runs, span, Order::kOldestFirst);
}

std::vector<SubscriberSpan> Divide(const Runs& runs, size_t parts) {
  struct Landmark {
    std::string_view subscriber;
    double rows;
  };
  std::vector<Landmark> landmarks;
  double total = 0;
  for (const auto& run : runs) {
    const auto rows = static_cast<double>(run->info.rows);
    total += rows;
    for (const std::string& subscriber : run->info.landmarks) {
      landmarks.push_back({subscriber, rows / static_cast<double>(run->info.landmarks.size())});
    }
  }
  std::sort(landmarks.begin(), landmarks.end(), [](const Landmark& left, const Landmark& right) {
    return std::is_lt(CompareReversed(left.subscriber, right.subscriber));
  });

  std::vector<SubscriberSpan> spans(1);
  double passed = 0;
  for (const auto& [subscriber, rows] : landmarks) {
    passed += rows;
    const double due = total * static_cast<double>(spans.size()) / static_cast<double>(parts);
    if (spans.size() < parts && passed >= due && subscriber != spans.back().first) {
      spans.back().end = subscriber;
      spans.push_back({std::string(subscriber), ""});
    }
  }
  return spans;
}

}  // namespace cdrstore
