#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "storage/row_cursor.h"

// What an engine provides: a numbered log, and tables of rows. It does not know which rows are
// visible; Store and the scans decide that, once, for every engine.
namespace cdrstore {

class Store;

// Rows on their way in. Those of a staging that is destroyed uncommitted never become visible.
class Staging {
 public:
  virtual ~Staging() = default;

  // Writes rows of one month that come in CompareRows order. Thread-safe.
  virtual void Write(Month month, RowCursor& rows) = 0;
};

struct SubscriberRange {
  std::string subscriber;
  WallTime from = kEarliestTime;  // Inclusive.
  WallTime to = kLatestTime;      // Inclusive.
  Order order = Order::kOldestFirst;
};

struct MonthUsage {
  Month month;
  uint64_t disk_bytes = 0;     // 0 where the engine cannot tell.
  uint64_t text_bytes = 0;     // Before compression; likewise.
  uint64_t unpacked_rows = 0;  // Rows that background packing has yet to fold.
};

// The tables, holding at least every row committed before they were pinned. Thread-safe. Cursors
// yield a row for each load of a record, visible or not, and must not outlive this object.
class Tables {
 public:
  virtual ~Tables() = default;

  // In CompareRows order, or its exact reverse. A month without a table has no rows.
  virtual std::unique_ptr<RowCursor> ScanSubscriber(Month month,
                                                    const SubscriberRange& range) const = 0;

  // The whole month in parts that can be read side by side, about `parts` of them. Checksums are
  // verified. The rows of one record are adjacent, in one part; any further order is the engine's.
  // A cursor takes its resources on its first Next.
  virtual std::vector<std::unique_ptr<RowCursor>> ScanMonth(Month month, size_t parts) const = 0;

  virtual std::vector<MonthUsage> Usage() const = 0;
};

enum class TidyEffort {
  kRelief,      // Only what must be done before more is loaded.
  kBackground,  // What is worth doing now, given how busy the store is.
  kComplete,    // All that is left.
};

// Thread-safe. Failures are kUnavailable if worth retrying, and kDamaged if stored bytes are bad.
class Engine {
 public:
  virtual ~Engine() = default;

  // Whether other processes append to the log too, so that it must be read before each snapshot.
  virtual bool IsShared() const = 0;

  // The first of `count` consecutive ids, all above `floor`, that no stored row has or will get.
  virtual LoadId ReserveLoadIds(size_t count, LoadId floor) = 0;

  virtual std::unique_ptr<Staging> NewStaging() = 0;

  // Makes the staged rows (if any) durable and then appends `change` as entry `number`. False,
  // with the staging still usable, if another process took that number.
  virtual bool Append(uint64_t number, std::string_view change, Staging* staging) = 0;

  // The entries after number `after`, in order, until `visit` returns false.
  virtual void ReadLog(uint64_t after, const std::function<bool(std::string_view)>& visit) = 0;

  // The tables for reading as of `change_number`, the latest that this process has seen. Called
  // for every query, so it must be cheap and must not block.
  virtual std::shared_ptr<const Tables> Pin(uint64_t change_number) = 0;

  // One step of upkeep: packing, dropping expired months, and removing the rows of loads that
  // are not visible and never will be. False if there was nothing to do. May run concurrently.
  virtual bool Tidy(Store& store, TidyEffort effort, const Progress& progress) = 0;

  // Checks stored bytes that scans do not read. Throws kDamaged.
  virtual void VerifyChecksums() = 0;

  // Fills the new `folder`, on the file system of storage.path, with a consistent store that
  // opens as a storage.path. Its *.sst files are hard links and never change under their name.
  // Throws kInvalid on an engine that has backups of its own.
  virtual void Checkpoint(const std::filesystem::path& folder) = 0;
};

}  // namespace cdrstore
