#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/read/content.h"
#include "ingest/read/decoder.h"
#include "record/byte_block.h"
#include "record/row.h"

struct XXH3_state_s;

namespace cdrstore {

// A line up to this long is passed on whole; of a longer one, at least one byte more than this.
// It leaves room for what rejects and exports put before a record.
inline constexpr size_t kLongestLine = kMaxRecordBytes + 2048;

// Small enough to stay in a core's cache from the read to the copy into a batch.
struct ChunkBuffer {
  static constexpr size_t kCapacity = size_t{256} << 10;
  char bytes[kCapacity + 1 + ByteBlock::kSize] = {};
};

// Cuts a file's content into runs of whole lines, and hashes it on the way. Text whose lines cannot
// be found without decoding it, such as UTF-16, comes out as UTF-8. Faults throw kFailed.
class ChunkReader {
 public:
  struct Options {
    std::string encoding;  // A byte-order mark overrides it.
    uint64_t max_bytes = UINT64_MAX;
    std::string too_large;           // The message past `max_bytes`.
    std::vector<uint64_t> prefixes;  // Lengths at which to note the hash so far.
  };

  ChunkReader(std::unique_ptr<Content> content, Options options);

  // Lines that each end in '\n', within `buffer`. Call it until `ended`; the result may be empty.
  std::string_view Next(ChunkBuffer& buffer);
  // Has the end of the last result come again at the start of the next. At most kLongestLine.
  void PutBack(std::string_view lines) { carry_.insert(0, lines); }

  bool ended() const { return ended_; }
  // Whether the file's last line had no line end.
  bool ends_mid_line() const { return ends_mid_line_; }
  // Whether the lines are UTF-8 whatever the encoding in the options.
  bool unicode() const { return unicode_; }

  // Of the content read so far. The hash is XXH3-128, in hexadecimal.
  uint64_t content_bytes() const { return content_bytes_; }
  std::string Hash() const;
  const std::map<uint64_t, std::string>& prefix_hashes() const { return prefix_hashes_; }

 private:
  size_t ReadContent(std::span<char> out);
  void Decode(std::string_view bytes, bool last);
  size_t ReadText(std::span<char> out);
  size_t ReadAfterLongLine(std::span<char> out);

  std::unique_ptr<Content> content_;
  Options options_;
  std::shared_ptr<XXH3_state_s> hash_;
  uint64_t content_bytes_ = 0;
  std::map<uint64_t, std::string> prefix_hashes_;
  std::unique_ptr<Decoder> decoder_;
  std::string decoded_;  // Text that is not yet in a chunk.
  std::string carry_;    // The start of the next chunk.
  bool content_ended_ = false;
  bool ended_ = false;
  bool ends_mid_line_ = false;
  bool unicode_ = false;
  bool first_ = true;
  bool in_long_line_ = false;
  bool carriage_returns_end_lines_ = false;
};

}  // namespace cdrstore
