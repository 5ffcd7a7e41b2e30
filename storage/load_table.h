#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "record/row.h"
#include "record/splitting.h"

namespace cdrstore {

// Which loads are visible as of one change. Copies are cheap, and a published table never changes.
class LoadTable {
 public:
  // How the load's file was split, or null if its rows are not visible. Equal splittings share
  // one address for as long as the store is open.
  const Splitting* Find(LoadId id) const {
    const size_t page = id / kPageSize;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[id % kPageSize] : nullptr;
  }
  bool IsVisible(LoadId id) const { return Find(id) != nullptr; }

  uint64_t change_number() const { return change_number_; }
  // Months before this one have expired.
  Month earliest_kept() const { return earliest_kept_; }
  // The months that hold visible records, ascending.
  const std::vector<Month>& months() const { return months_; }

 private:
  friend class Ledger;

  static constexpr size_t kPageSize = 2048;
  using Page = std::array<const Splitting*, kPageSize>;

  std::vector<std::shared_ptr<Page>> pages_;
  uint64_t change_number_ = 0;
  Month earliest_kept_;
  std::vector<Month> months_;
};

}  // namespace cdrstore
