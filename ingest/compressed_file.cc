#include "ingest/compressed_file.h"

#include <fcntl.h>
#include <zlib.h>
#include <zstd.h>

#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace cdrstore {
namespace {

// Both at their fastest usual level: compressing is most of an export's time.
class ZstdFile final : public CompressedFile {
 public:
  explicit ZstdFile(File file) : file_(std::move(file)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void Write(std::string_view bytes) override {
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    while (input.pos < input.size) Compress(input, ZSTD_e_continue);
  }

  void Finish() override {
    ZSTD_inBuffer nothing{};
    while (Compress(nothing, ZSTD_e_end) > 0) continue;
    file_.Sync();
  }

 private:
  // Returns the bytes that are still held back.
  size_t Compress(ZSTD_inBuffer& input, ZSTD_EndDirective directive) {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const size_t held = ZSTD_compressStream2(context_.get(), &output, &input, directive);
    if (ZSTD_isError(held) != 0) {
      throw Error(ErrorKind::kFailed, "cannot compress {}: {}", file_.name(),
                  ZSTD_getErrorName(held));
    }
    file_.Write({buffer_.data(), output.pos});
    return held;
  }

  File file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::vector<char> buffer_ = std::vector<char>(ZSTD_CStreamOutSize());
};

class GzipFile final : public CompressedFile {
 public:
  explicit GzipFile(File file)
      : file_(std::move(file)),
        stream_(gzdopen(fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0), "wb1"), gzclose) {
    Require(stream_ != nullptr);
  }

  void Write(std::string_view bytes) override {
    Require(gzfwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }

  void Finish() override {
    Require(gzclose(stream_.release()) == Z_OK);
    file_.Sync();
  }

 private:
  void Require(bool succeeded) const {
    if (!succeeded) throw SystemError("cannot write", file_.name());
  }

  File file_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> stream_;
};

}  // namespace

std::unique_ptr<CompressedFile> CompressedFile::Create(const std::filesystem::path& path,
                                                       Compression compression) {
  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (compression == Compression::kGzip) return std::make_unique<GzipFile>(std::move(file));
  return std::make_unique<ZstdFile>(std::move(file));
}

}  // namespace cdrstore
