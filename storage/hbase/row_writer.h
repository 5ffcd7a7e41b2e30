#pragma once

#include <deque>
#include <memory>
#include <string>

#include "storage/hbase/key_format.h"

namespace cdrstore::hbase {

// Puts rows into a table in batches, each with its load as the cell's version, and keeps
// `parallel_writes` calls in flight. After a failure any of the rows may have been written.
class RowWriter {
 public:
  RowWriter(Client& client, const KeyFormat& keys, std::string table);
  ~RowWriter();

  // Adds to the batch that the next Send takes.
  void Add(const Row& row);
  bool IsFull() const;
  void Send();
  // Waits until all that was sent is written.
  void Finish();

 private:
  struct Batch;

  Client& client_;
  const KeyFormat& keys_;
  std::string table_;
  std::unique_ptr<Batch> filling_;
  std::deque<std::unique_ptr<Batch>> sent_;
};

}  // namespace cdrstore::hbase
