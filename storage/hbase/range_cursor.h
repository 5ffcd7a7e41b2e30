#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/hbase/pinned_tables.h"

namespace cdrstore::hbase {

// The rows in a range of keys of one month, read a page at a time. Each page is a call of its
// own, so no gateway holds state for a cursor and any of them can serve the next page.
class RangeCursor final : public RowCursor {
 public:
  // `scan.limit` sizes the first page. With `subscriber`, the rows of others are left out.
  RangeCursor(const PinnedTables& tables, Month month, Scan scan,
              std::optional<std::string> subscriber);

  const Row* Next() override;
  // Asks for the next page without waiting for it.
  void RequestPage();

 private:
  using Cells = std::span<const ScanPage::Cell>;

  void ReadPage();
  // Returns the cells that the next page will not bring again.
  Cells PlanNextPage(Cells cells);
  void Decode(Cells cells);

  const PinnedTables& tables_;
  const KeyFormat& keys_;
  Month month_;
  Scan scan_;
  std::optional<std::string> subscriber_;
  bool more_ = true;

  ScanPage page_;
  Client::Pending pending_;  // Fills the page.
  std::vector<KeyFormat::Parts> parts_;
  std::vector<Row> rows_;
  size_t next_ = 0;
};

}  // namespace cdrstore::hbase
