#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/read/duplicate_counter.h"
#include "ingest/read/line_decoder.h"
#include "ingest/read/record_parser.h"
#include "ingest/read/reject_file.h"

namespace re2 {
class RE2;
}

namespace cdrstore {

// Whole lines of one file, followed in memory by at least a ByteBlock.
struct Chunk {
  std::string_view lines;
  size_t index = 0;
  uint64_t lines_skipped = 0;  // Just before these.
  bool ends_mid_line = false;  // The last line end is not the file's own.
};

// What a chunk held. Kept from chunk to chunk for the sake of its buffers.
struct ParsedChunk {
  std::vector<Row> rows;  // They point into the chunk and into `storage`.
  std::vector<LinePrint> prints;
  std::map<Month, uint64_t> rows_by_month;
  // Numbered from the start of the chunk, unless the file is one of rejected lines.
  std::vector<RejectedLine> rejects;
  uint64_t lines = 0;
  EncodingEvidence evidence;
  std::string storage;
};

// Sorts lines into records, rejects and those that are neither. For one file and one thread.
class ChunkParser {
 public:
  ChunkParser(const FileFormat& format, const RecordRules& rules, LoadId load);
  ~ChunkParser();

  // Throws kFailed if the chunk shows that the whole file cannot be trusted.
  void Parse(const Chunk& chunk, ParsedChunk& out);

 private:
  struct Line {
    std::string_view raw;
    bool plain = false;  // Printable ASCII.
    bool cut = false;    // The file ended within it.
  };

  void ReadLine(Line line, std::string_view& rest, ParsedChunk& out);
  reject::Reason ReadRecord(std::string_view text, bool cut, ParsedChunk& out);
  reject::Reason Keep(Row& row, std::string_view identity, ParsedChunk& out);
  bool IsNoRecord(std::string_view text);
  size_t RestOfQuotedField(std::string_view line, std::string_view rest);

  const FileFormat& format_;
  const RecordRules& rules_;
  LoadId load_;
  std::optional<RecordParser> parser_;
  LineDecoder decoder_;
  std::unique_ptr<re2::RE2> ignore_;
  std::string scratch_;
  // The month of the last record.
  Month month_;
  WallTime month_first_ = 0;
  WallTime month_last_ = -1;
  uint64_t* month_rows_ = nullptr;
};

}  // namespace cdrstore
