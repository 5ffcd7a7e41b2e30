#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <vector>

namespace cdrstore {

// Counts durations in bounded memory. A percentile is too high by less than 1%, and never too low.
class LatencyHistogram {
 public:
  void Add(std::chrono::nanoseconds duration) {
    const auto value = static_cast<uint64_t>(std::max<int64_t>(duration.count(), 0));
    const int shift = std::max(static_cast<int>(std::bit_width(value)) - kKeptBits, 0);
    ++buckets_[(shift << kKeptBits) + (value >> shift)];
    ++count_;
  }

  void Add(const LatencyHistogram& other) {
    for (size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
    count_ += other.count_;
  }

  // What `percent` of the durations did not exceed; 0 if there are none.
  double Milliseconds(double percent) const {
    const double rank = std::ceil(percent * static_cast<double>(count_) / 100);
    size_t i = 0;
    for (uint64_t seen = buckets_[0]; static_cast<double>(seen) < rank;) seen += buckets_[++i];
    const uint64_t next_bucket = (i % (1 << kKeptBits) + 1) << (i >> kKeptBits);
    return static_cast<double>(next_bucket - 1) / 1e6;
  }

  uint64_t count() const { return count_; }

 private:
  static constexpr int kKeptBits = 8;

  std::vector<uint64_t> buckets_ = std::vector<uint64_t>(64 << kKeptBits);
  uint64_t count_ = 0;
};

}  // namespace cdrstore
