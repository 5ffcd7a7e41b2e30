#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "config/ingest_settings.h"
#include "config/storage_settings.h"
#include "ingest/load_source.h"
#include "ingest/read/chunk_parser.h"
#include "ingest/read/chunk_reader.h"

namespace cdrstore {

RecordRules RulesFor(const IngestSettings& settings, const StorageSettings& storage,
                     Month oldest_month);

// One file being cut into chunks of records, which any number of threads may take. What is wrong
// with the file as a whole throws kFailed. The arguments must outlive it.
class InputFile {
 public:
  // `prefixes` are lengths of content at which to note the hash.
  InputFile(const LoadSource& source, const IngestSettings& settings, const RecordRules& rules,
            std::vector<uint64_t> prefixes);

  // Nothing at the end, or after a failure.
  std::optional<Chunk> Next(ChunkBuffer& buffer);
  // Known once Next has returned a chunk.
  const FileFormat& format() const { return format_; }

  // The rest is for when no thread is in Next.
  // Fills in what was learned of the file: all but its counts and its fate.
  void Describe(LedgerEntry& entry) const;
  std::map<uint64_t, std::string> PrefixHashes() const;
  bool ends_mid_line() const { return reader_ && reader_->ends_mid_line(); }
  // How many records the trailer says there are.
  std::optional<uint64_t> declared_records() const { return declared_records_; }

 private:
  void Open();
  const Layout* ChooseLayout(const std::string& inner_name) const;
  void ReadFormat(Chunk& chunk);
  void HoldBackOpenEnd(std::string_view& lines);
  void TakeTrailer(Chunk& chunk);

  const LoadSource& source_;
  const IngestSettings& settings_;
  const RecordRules& rules_;
  std::vector<uint64_t> prefixes_;
  std::mutex mutex_;
  std::optional<ChunkReader> reader_;
  FileFormat format_;
  FileStamp stamp_;
  std::optional<uint64_t> declared_records_;
  size_t chunks_ = 0;
  bool unicode_ = false;
  bool done_ = false;
};

}  // namespace cdrstore
