#include "ingest/read/content.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <new>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace cdrstore {
namespace {

constexpr size_t kPackedBlockBytes = size_t{128} << 10;

enum class Packing { kNone, kGzip, kZstd, kZip };

Packing PackingOf(const File& file) {
  std::array<char, 4> bytes{};
  const ssize_t count = ::pread(file.descriptor(), bytes.data(), bytes.size(), 0);
  if (count < 0) throw SystemError("cannot read", file.name());
  const std::string_view magic(bytes.data(), count);
  if (magic.starts_with("\x1f\x8b")) return Packing::kGzip;
  if (magic == "\x28\xb5\x2f\xfd" || magic == "\x50\x2a\x4d\x18") return Packing::kZstd;
  if (magic == "PK\3\4" || magic == "PK\5\6") return Packing::kZip;
  const std::string& name = file.name();
  if (count < 4 && (name.ends_with(".gz") || name.ends_with(".zst") || name.ends_with(".zip"))) {
    throw Error(ErrorKind::kFailed, "the compressed file is truncated; send it again");
  }
  return Packing::kNone;
}

Error Undecompressable(std::string_view format, const char* detail) {
  return {ErrorKind::kFailed, "the {} data is truncated or damaged ({}); send the file again",
          format, detail != nullptr ? detail : "no detail"};
}

class PlainContent final : public Content {
 public:
  explicit PlainContent(File file) : file_(std::move(file)) {}
  size_t Read(std::span<char> buffer) override { return file_.Read(buffer); }

 private:
  File file_;
};

// A run of compressed frames, which must end where a frame does.
class FramedContent : public Content {
 public:
  size_t Read(std::span<char> buffer) final {
    const size_t wanted = buffer.size();
    while (!buffer.empty()) {
      if (input_.empty()) input_ = std::span(block_).first(file_.Read(block_));
      const bool exhausted = input_.empty();
      if (exhausted && frame_ended_) break;
      const size_t room = buffer.size();
      frame_ended_ = Step(input_, buffer);
      if (exhausted && !frame_ended_ && buffer.size() == room) {
        throw Undecompressable(format_, "it ends too early");
      }
    }
    return wanted - buffer.size();
  }

 protected:
  FramedContent(File file, std::string_view format) : file_(std::move(file)), format_(format) {}

  // Advances both spans, and returns whether a frame has ended.
  virtual bool Step(std::span<char>& input, std::span<char>& output) = 0;

 private:
  File file_;
  std::string_view format_;
  std::array<char, kPackedBlockBytes> block_;
  std::span<char> input_;
  bool frame_ended_ = false;
};

// libarchive reads gzip too, but does not check its CRC.
class GzipContent final : public FramedContent {
 public:
  explicit GzipContent(File file) : FramedContent(std::move(file), "gzip") {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~GzipContent() override { inflateEnd(&stream_); }

 private:
  bool Step(std::span<char>& input, std::span<char>& output) override {
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      throw Undecompressable("gzip", stream_.msg);
    }
    input = input.last(stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (result == Z_STREAM_END) inflateReset(&stream_);
    return result == Z_STREAM_END;
  }

  z_stream stream_{};
};

class ZstdContent final : public FramedContent {
 public:
  explicit ZstdContent(File file) : FramedContent(std::move(file), "zstd") {
    if (!context_) throw std::bad_alloc();
  }

 private:
  bool Step(std::span<char>& input, std::span<char>& output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0) throw Undecompressable("zstd", ZSTD_getErrorName(result));
    input = input.subspan(in.pos);
    output = output.subspan(out.pos);
    return result == 0;
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class ZipContent final : public Content {
 public:
  explicit ZipContent(File file) : file_(std::move(file)) {
    // The seekable reader needs the directory at the end, so it notices a file that is cut off.
    archive_read_support_format_zip_seekable(zip_.get());
    if (archive_read_open_fd(zip_.get(), file_.descriptor(), kPackedBlockBytes) != ARCHIVE_OK) {
      throw Failure();
    }
    in_member_ = NextMember();
    first_name_ = name_;
  }

  size_t Read(std::span<char> buffer) override {
    size_t filled = 0;
    while (in_member_ && filled < buffer.size()) {
      const auto count = archive_read_data(zip_.get(), &buffer[filled], buffer.size() - filled);
      if (count < 0) throw Failure();
      filled += count;
      if (count > 0) {
        line_open_ = buffer[filled - 1] != '\n';
        continue;
      }
      in_member_ = NextMember();
      if (in_member_ && std::exchange(line_open_, false)) buffer[filled++] = '\n';
    }
    return filled;
  }

  std::string InnerName() const override { return first_name_; }

 private:
  Error Failure() const { return Undecompressable("zip", archive_error_string(zip_.get())); }

  bool NextMember() {
    for (archive_entry* entry = nullptr;;) {
      const int result = archive_read_next_header(zip_.get(), &entry);
      if (result == ARCHIVE_EOF) return false;
      // A name that the locale cannot spell is only a warning.
      if (result < ARCHIVE_WARN) throw Failure();
      const char* path = archive_entry_pathname(entry);
      name_ = path != nullptr ? path : "";
      if (name_ == "[Content_Types].xml" || name_ == "mimetype") {
        throw Error(ErrorKind::kFailed, "this is an office document; save it as CSV");
      }
      const bool hidden = std::filesystem::path(name_).filename().native().starts_with('.');
      if (archive_entry_filetype(entry) == AE_IFREG && !hidden) return true;
    }
  }

  File file_;
  std::unique_ptr<archive, int (*)(archive*)> zip_{archive_read_new(), archive_read_free};
  std::string name_;
  std::string first_name_;
  bool in_member_ = false;
  bool line_open_ = false;
};

}  // namespace

std::unique_ptr<Content> Content::Open(File file) {
  switch (PackingOf(file)) {
    case Packing::kGzip:
      return std::make_unique<GzipContent>(std::move(file));
    case Packing::kZstd:
      return std::make_unique<ZstdContent>(std::move(file));
    case Packing::kZip:
      return std::make_unique<ZipContent>(std::move(file));
    case Packing::kNone:
      break;
  }
  return std::make_unique<PlainContent>(std::move(file));
}

bool Content::IsCompressed(const File& file) { return PackingOf(file) != Packing::kNone; }

}  // namespace cdrstore
