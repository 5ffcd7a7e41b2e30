#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/hbase_settings.h"
#include "storage/engine.h"
#include "storage/hbase/client.h"

namespace cdrstore::hbase {

// Row keys, as docs/hbase.md lays them out:
//
//   [bucket] subscriber time type ' ' fingerprint check [subscriber that did not fit]
//
// Within a bucket, the keys of one subscriber sort as CompareRows does up to the fingerprint.
class KeyFormat {
 public:
  static constexpr size_t kTimeBytes = 14;
  static constexpr size_t kFingerprintBytes = 11;
  static constexpr size_t kCheckBytes = 4;
  // Ends the subscriber field where it holds a digest, and the subscriber ends the key.
  static constexpr char kDigestMark = '~';

  // What a key says.
  struct Parts {
    std::string subscriber;
    WallTime time = 0;
    std::string type;
  };

  explicit KeyFormat(const KeySettings& settings);

  void Encode(const Row& row, std::string& key) const;
  // Throws kDamaged unless Encode could have written the key for this text.
  void Decode(std::string_view key, std::string_view text, Parts& parts) const;
  // The key up to the end of its fingerprint. Keys that share it are in no useful order.
  std::string_view OrderedPart(std::string_view key) const;

  // One range for each bucket that can hold the subscriber. Neither end is ever a row's key, and
  // a range may hold other subscribers too.
  std::vector<KeyRange> RangesOf(const SubscriberRange& range) const;

  // The points at which HBase's own algorithm for this strategy splits a table.
  std::vector<std::string> SplitPoints(size_t regions) const;
  // Part `index` of `count` that cover all keys and hold about as many rows each.
  KeyRange Slice(uint64_t index, uint64_t count) const;

  size_t bucket_bytes() const { return bucket_bytes_; }
  // The bytes that all keys of a subscriber share within a bucket.
  size_t prefix_bytes() const { return bucket_bytes_ + settings_.subscriber_width; }

 private:
  void AppendBucket(std::string& key, uint64_t bucket) const;
  void AppendSubscriber(std::string& key, std::string_view subscriber) const;
  bool Fits(std::string_view subscriber) const;
  std::string SliceStart(uint64_t index, uint64_t count) const;

  KeySettings settings_;
  uint64_t buckets_ = 1;
  size_t bucket_bytes_ = 0;
};

}  // namespace cdrstore::hbase
