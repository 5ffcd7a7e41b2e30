#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"
#include "ingest/read/file_reading.h"
#include "storage/store.h"

namespace cdrstore {

// The threads' share of the memory for loading. It is taken on first use and kept until Release.
class Workers {
 public:
  struct Worker {
    explicit Worker(size_t batch_bytes) : batch(batch_bytes) {}
    RowBatch batch;
    ReadingBuffers buffers;
  };

  explicit Workers(uint64_t memory_bytes);

  size_t count() const { return workers_.size(); }
  // Each thread may ask for its own.
  Worker& Get(size_t index);
  // Returns whether any memory was held.
  bool Release();

  // Text that about fills all the batches.
  uint64_t round_bytes() const;
  size_t duplicate_capacity() const;

 private:
  uint64_t share_bytes_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

// One file of a round.
struct RoundFile {
  const LoadSource* source = nullptr;
  LoadId id = 0;
  RecordRules rules;
  std::vector<uint64_t> prefixes;  // As for InputFile.
  std::string rejects_name;        // Below ingest.rejects. Empty: rejected lines are not written.
  uint64_t file_bytes = 0;

  // What the reading found.
  LedgerEntry entry;
  std::map<uint64_t, std::string> prefix_hashes;
  bool ends_mid_line = false;
};

// About how much text a file holds, going by its name and size.
uint64_t EstimateContentBytes(const std::string& name, uint64_t file_bytes);

// Reads files on as many threads as they are worth, and stages their rows. Threads take whole
// files while there are any, and then share what is left of the open ones.
struct Round {
  const IngestSettings& settings;
  const StorageSettings& storage;
  Staging& staging;
  // Called on some thread once a file is read. Returns whether its rows may still be wanted.
  std::function<bool(RoundFile&)> on_read;
  // Called with each further number of file bytes that is done. It may throw, to stop the round.
  std::function<void(uint64_t)> on_bytes;

  void Run(Workers& workers, std::span<RoundFile> files) const;
};

}  // namespace cdrstore
