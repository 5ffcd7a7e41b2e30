#include "storage/rocksdb/fold_sample.h"

#include <algorithm>

#include "storage/rocksdb/run_reader.h"

namespace cdrstore {
namespace {

constexpr size_t kMostStretches = 16;
constexpr size_t kStretchRows = 512;
constexpr size_t kPieceRows = 128;
constexpr size_t kUsualRowBytes = 512;

class Sampler {
 public:
  Sampler(const Runs& runs, const LoadTable& loads) : runs_(runs), loads_(loads) {}

  // `phase`, from 0 to 1, keeps the pieces of several stretches from falling on the same days.
  void TakeStretch(const SubscriberSpan& span, size_t rows, double phase) {
    const size_t start = sample.size();
    if (!Take(*ReadSpan(runs_, span), kStretchRows)) return;
    const std::string subscriber(sample[start].row().subscriber);
    if (subscriber != sample.back().row().subscriber) return;
    // It saw only the first days of one busy subscriber, and serial numbers and loads go by time.
    const WallTime first = sample[start].row().time;
    sample.resize(start);
    TakeOverTime(subscriber, first, rows / kPieceRows, phase);
  }

  std::deque<OwnedRow> sample;

 private:
  void TakeOverTime(const std::string& subscriber, WallTime first, size_t pieces, double phase) {
    const WallTime last =
        ReadSubscriber(runs_, {.subscriber = subscriber, .order = Order::kNewestFirst})
            ->Next()
            ->time;
    const double step = static_cast<double>(last - first) / static_cast<double>(pieces);
    WallTime from = first;
    for (size_t piece = 0; piece < pieces; ++piece) {
      const auto offset = static_cast<WallTime>((static_cast<double>(piece) + phase) * step);
      from = std::max(from, first + offset);
      if (!Take(*ReadSubscriber(runs_, {subscriber, from, last}), kPieceRows)) return;
      if (sample.back().row().time == last) return;
      from = sample.back().row().time + 1;
    }
  }

  // False if the cursor ended first.
  bool Take(RowCursor& cursor, size_t rows) {
    for (size_t count = 0, bytes = 0; count < rows && bytes < rows * kUsualRowBytes;) {
      const Row* row = cursor.Next();
      if (row == nullptr) return false;
      if (!loads_.IsVisible(row->load)) continue;
      sample.emplace_back(*row);
      ++count;
      bytes += row->text.size();
    }
    return true;
  }

  const Runs& runs_;
  const LoadTable& loads_;
};

}  // namespace

std::deque<OwnedRow> SampleRuns(const Runs& runs, uint64_t total_rows, const LoadTable& loads) {
  const size_t stretches = std::clamp<uint64_t>(total_rows / (8 * kStretchRows), 1, kMostStretches);
  // With few subscribers there are fewer spans, and each gives more rows.
  const std::vector<SubscriberSpan> spans = Divide(runs, stretches);
  Sampler sampler(runs, loads);
  for (size_t i = 0; i < spans.size(); ++i) {
    sampler.TakeStretch(spans[i], stretches * kStretchRows / spans.size(),
                        static_cast<double>(i) / static_cast<double>(spans.size()));
  }
  return std::move(sampler.sample);
}

}  // namespace cdrstore
