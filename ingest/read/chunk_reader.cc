#include "ingest/read/chunk_reader.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/error.h"

namespace cdrstore {

ChunkReader::ChunkReader(std::unique_ptr<Content> content, Options options)
    : content_(std::move(content)),
      options_(std::move(options)),
      hash_(XXH3_createState(), XXH3_freeState) {
  if (!hash_) throw std::bad_alloc();
  XXH3_128bits_reset(hash_.get());
  std::sort(options_.prefixes.rbegin(), options_.prefixes.rend());

  std::string start(4, '\0');
  start.resize(ReadContent(start));
  const ByteOrderMark mark = FindByteOrderMark(start);
  start.erase(0, mark.bytes);
  if (mark.bytes > 0) options_.encoding = mark.encoding;
  if (!IsUtf8(options_.encoding)) decoder_ = std::make_unique<Decoder>(options_.encoding);
  if (decoder_ && decoder_->WorksByLine()) decoder_.reset();
  unicode_ = decoder_ || mark.bytes > 0;
  if (decoder_) {
    Decode(start, content_ended_);
  } else {
    decoded_ = start;
  }
}

std::string ChunkReader::Hash() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(hash_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

size_t ChunkReader::ReadContent(std::span<char> out) {
  if (content_ended_) return 0;
  const size_t count = content_->Read(out);
  content_ended_ = count < out.size();
  std::string_view unhashed(out.data(), count);
  const auto hash = [&](size_t bytes) {
    XXH3_128bits_update(hash_.get(), unhashed.data(), bytes);
    unhashed.remove_prefix(bytes);
    content_bytes_ += bytes;
  };
  std::vector<uint64_t>& prefixes = options_.prefixes;
  for (; !prefixes.empty() && prefixes.back() <= content_bytes_ + unhashed.size();
       prefixes.pop_back()) {
    hash(prefixes.back() - content_bytes_);
    prefix_hashes_[content_bytes_] = Hash();
  }
  hash(unhashed.size());
  if (content_bytes_ > options_.max_bytes)
    throw Error(ErrorKind::kFailed, "{}", options_.too_large);
  return count;
}

void ChunkReader::Decode(std::string_view bytes, bool last) {
  if (decoder_->Append(bytes, last, decoded_)) return;
  throw Error(ErrorKind::kFailed, "the text is not valid in the encoding {}, or is cut off",
              options_.encoding);
}

size_t ChunkReader::ReadText(std::span<char> out) {
  while (decoder_ && !content_ended_ && decoded_.size() < out.size()) {
    const size_t count = ReadContent(out);
    Decode({out.data(), count}, content_ended_);
  }
  size_t count = decoded_.copy(out.data(), out.size());
  decoded_.erase(0, count);
  if (!decoder_) count += ReadContent(out.subspan(count));
  ended_ = count < out.size();

  const std::string_view text(out.data(), count);
  if (std::exchange(first_, false) && text.find('\n') == std::string_view::npos) {
    carriage_returns_end_lines_ = text.find('\r') < std::min(kLongestLine, count - 1);
  }
  if (carriage_returns_end_lines_) std::replace(out.data(), out.data() + count, '\r', '\n');
  return count;
}

// Drops what is left of a line that is too long, all but its line end.
size_t ChunkReader::ReadAfterLongLine(std::span<char> out) {
  const size_t count = ReadText(out);
  const size_t end = std::min(std::string_view(out.data(), count).find('\n'), count);
  in_long_line_ = end == count;
  std::memmove(out.data(), out.data() + end, count - end);
  return count - end;
}

std::string_view ChunkReader::Next(ChunkBuffer& buffer) {
  size_t size = carry_.copy(buffer.bytes, carry_.size());
  const std::span room(buffer.bytes + size, ChunkBuffer::kCapacity - size);
  size += in_long_line_ ? ReadAfterLongLine(room) : ReadText(room);
  if (ended_) {
    ends_mid_line_ = size > 0 && buffer.bytes[size - 1] != '\n';
    if (ends_mid_line_) buffer.bytes[size++] = '\n';
    return {buffer.bytes, size};
  }
  const std::string_view text(buffer.bytes, size);
  const size_t whole = text.rfind('\n') + 1;
  carry_ = text.substr(whole, kLongestLine + 1);
  in_long_line_ = carry_.size() > kLongestLine;
  return text.substr(0, whole);
}

}  // namespace cdrstore
