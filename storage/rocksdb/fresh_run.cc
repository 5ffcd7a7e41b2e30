#include "storage/rocksdb/fresh_run.h"

#include <algorithm>
#include <deque>

namespace cdrstore {
namespace {

constexpr size_t kBytesWorthAModel = 6 << 20;
constexpr size_t kFreshSampleRows = 4096;

// Reads ahead, and then yields all rows from the first.
class Preview final : public RowCursor {
 public:
  Preview(RowCursor& rows, size_t bytes) : rows_(rows) {
    for (size_t read = 0; !ended_ && read < bytes;) {
      const Row* row = rows_.Next();
      ended_ = row == nullptr;
      if (!ended_) read += sizeof(OwnedRow) + ahead_.emplace_back(*row).row().text.size();
    }
  }

  bool saw_all() const { return ended_; }

  std::vector<Row> First(size_t count) const {
    std::vector<Row> first(std::min(count, ahead_.size()));
    for (size_t i = 0; i < first.size(); ++i) first[i] = ahead_[i].row();
    return first;
  }

  const Row* Next() override {
    if (next_ < ahead_.size()) return &ahead_[next_++].row();
    return ended_ ? nullptr : rows_.Next();
  }

 private:
  RowCursor& rows_;
  std::deque<OwnedRow> ahead_;
  size_t next_ = 0;
  bool ended_ = false;
};

}  // namespace

void WriteFreshRun(RunWriter& writer, RowCursor& rows, RunDraft& run) {
  Preview preview(rows, kBytesWorthAModel);
  if (!preview.saw_all()) {
    run.info.model = TrainPackModel(preview.First(kFreshSampleRows), PackCodec::kSnappy);
  }
  writer.Write(preview, *run.info.Format(), run);
}

}  // namespace cdrstore
