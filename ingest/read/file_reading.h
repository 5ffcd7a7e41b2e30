#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "ingest/read/input_file.h"

namespace cdrstore {

// What one thread needs to read files with.
struct ReadingBuffers {
  ChunkBuffer chunk;
  ParsedChunk parsed;
};

// The reading of one file from start to end, which accounts for every line. Several threads may
// share the work. The arguments must outlive it.
class FileReading {
 public:
  struct Options {
    LoadId id = 0;
    std::vector<uint64_t> prefixes;  // As for InputFile.
    size_t duplicate_capacity = size_t{1} << 19;
    std::filesystem::path temporary_folder;
    // Gets the rejected lines in the file's order, from one thread at a time.
    std::function<void(const std::vector<RejectedLine>&)> on_rejects;
  };
  // Gets a chunk's rows, and the bytes that they came from.
  using RowSink = std::function<void(std::span<const Row>, size_t bytes)>;

  FileReading(const LoadSource& source, const IngestSettings& settings, const RecordRules& rules,
              Options options);

  // Reads chunks until none is left to take. A fault of the file ends it quietly, for Finish to
  // tell of; other failures throw.
  void Work(ReadingBuffers& buffers, const RowSink& on_rows);

  // Once all Work has returned: the entry, loaded or refused. The rows of a refused file must not
  // be committed.
  LedgerEntry Finish();
  const InputFile& input() const { return input_; }

 private:
  struct ChunkEnd {
    uint64_t lines = 0;
    std::vector<RejectedLine> rejects;
  };

  void Refuse(const std::string& reason);
  void Count(size_t index, ParsedChunk& parsed);
  void PassOnRejects();
  void CheckLimits();
  void CheckWhole();

  const LoadSource& source_;
  const IngestLimits& limits_;
  const RecordRules& rules_;
  Options options_;
  InputFile input_;
  std::atomic<bool> refused_ = false;

  std::mutex mutex_;
  LedgerEntry entry_;
  DuplicateCounter duplicates_;
  EncodingEvidence evidence_;
  std::map<size_t, ChunkEnd> waiting_;  // Chunks that were parsed before an earlier one.
  size_t chunks_passed_ = 0;
  uint64_t lines_passed_ = 0;
};

}  // namespace cdrstore
