#include "storage/row_cursor.h"

#include <utility>

namespace cdrstore {
namespace {

// A binary heap whose top is replaced in place. Inputs overlap little, so the cursor that gave a
// row usually gives the next one too, and that costs one comparison with the runner-up.
class MergingCursor final : public RowCursor {
 public:
  MergingCursor(std::vector<std::unique_ptr<RowCursor>> cursors, Order order)
      : cursors_(std::move(cursors)), order_(order) {}

  const Row* Next() override {
    if (!std::exchange(started_, true)) {
      for (const auto& cursor : cursors_) {
        if (const Row* row = cursor->Next()) heap_.push_back({row, cursor.get()});
      }
      for (size_t i = heap_.size() / 2; i-- > 0;) SiftDown(i);
    } else if (!heap_.empty()) {
      Head& top = heap_.front();
      top.row = top.cursor->Next();
      if (top.row == nullptr) {
        top = heap_.back();
        heap_.pop_back();
      } else if (runner_up_ != 0 && !Before(heap_[runner_up_], top)) {
        return top.row;
      }
      SiftDown(0);
    }
    runner_up_ = FirstChild(0);
    return heap_.empty() ? nullptr : heap_.front().row;
  }

 private:
  struct Head {
    const Row* row;
    RowCursor* cursor;
  };

  bool Before(const Head& left, const Head& right) const {
    const auto comparison = CompareRows(*left.row, *right.row);
    return order_ == Order::kOldestFirst ? std::is_lt(comparison) : std::is_gt(comparison);
  }

  // The child that comes first, or 0 if there is none.
  size_t FirstChild(size_t parent) const {
    const size_t left = 2 * parent + 1;
    if (left >= heap_.size()) return 0;
    return left + 1 < heap_.size() && Before(heap_[left + 1], heap_[left]) ? left + 1 : left;
  }

  void SiftDown(size_t at) {
    for (size_t child = FirstChild(at); child != 0 && Before(heap_[child], heap_[at]);
         child = FirstChild(at)) {
      std::swap(heap_[at], heap_[child]);
      at = child;
    }
  }

  std::vector<std::unique_ptr<RowCursor>> cursors_;
  Order order_;
  bool started_ = false;
  std::vector<Head> heap_;
  size_t runner_up_ = 0;
};

}  // namespace

std::unique_ptr<RowCursor> MergeCursors(std::vector<std::unique_ptr<RowCursor>> cursors,
                                        Order order) {
  if (cursors.size() == 1) return std::move(cursors.front());
  return std::make_unique<MergingCursor>(std::move(cursors), order);
}

}  // namespace cdrstore
