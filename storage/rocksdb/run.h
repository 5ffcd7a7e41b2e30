#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "storage/pack/pack_format.h"

namespace cdrstore {

// What the catalog stores of a run: an immutable, sorted series of packs in one month's table.
struct RunInfo {
  uint64_t id = 0;
  Month month;
  bool packed = false;  // By a fold, rather than fresh from a load.
  std::string model;    // Empty if its rows are not split by field.
  // As of this change, any load of the run that is not visible never will be.
  uint64_t change_number = 0;
  uint64_t rows = 0;
  uint64_t text_bytes = 0;
  uint64_t disk_bytes = 0;
  std::map<LoadId, uint64_t> rows_by_load;
  // Subscribers at even distances through the run, for dividing work on it.
  std::vector<std::string> landmarks;

  std::shared_ptr<const PackFormat> Format() const {
    return model.empty() ? FreshPackFormat() : ColumnPackFormat(model);
  }

  static auto Fields(auto& self) {
    return std::tie(self.id, self.month, self.packed, self.model, self.change_number, self.rows,
                    self.text_bytes, self.disk_bytes, self.rows_by_load, self.landmarks);
  }
};

// A run that is written but not yet part of the database.
struct RunDraft {
  RunInfo info;
  std::vector<std::filesystem::path> files;
};

class MonthTable;

// A run in the database. Its files stay for as long as anyone holds it.
struct Run {
  RunInfo info;
  std::shared_ptr<MonthTable> table;
  std::shared_ptr<const PackFormat> format;
  // Set by whoever finds damage in it, so that packing and loading go on around it.
  mutable std::atomic<bool> damaged = false;
};

using Runs = std::vector<std::shared_ptr<const Run>>;
using RunsByMonth = std::map<Month, Runs>;

}  // namespace cdrstore
