#include "storage/pack/compression.h"

#include <snappy.h>
#include <zstd.h>

#include "storage/pack/model.h"

namespace cdrstore::pack {
namespace {

enum BlockTag : uint64_t { kPlainBlock, kSnappyBlock, kZstdBlock };
constexpr int kTagBits = 2;
// Below this, a compressor's set-up costs more than the few bytes that it could save.
constexpr size_t kLeastWorthCompressing = 128;
constexpr int kZstdLevel = 1;

std::string Zstd(std::string_view text) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  std::string out(ZSTD_compressBound(text.size()), '\0');
  const size_t size = ZSTD_compressCCtx(context.get(), out.data(), out.size(), text.data(),
                                        text.size(), kZstdLevel);
  if (ZSTD_isError(size)) {
    throw Error(ErrorKind::kFailed, "cannot compress a pack: {}", ZSTD_getErrorName(size));
  }
  out.resize(size);
  return out;
}

bool Unzstd(std::string_view body, char* out, size_t size) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return ZSTD_decompressDCtx(context.get(), out, size, body.data(), body.size()) == size;
}

bool Unsnappy(std::string_view body, char* out, size_t size) {
  size_t stated = 0;
  return snappy::GetUncompressedLength(body.data(), body.size(), &stated) && stated == size &&
         snappy::RawUncompress(body.data(), body.size(), out);
}

}  // namespace

void AppendCompressed(std::string& out, std::string_view text, PackCodec codec) {
  std::string body;
  if (text.size() >= kLeastWorthCompressing) {
    if (codec == PackCodec::kZstd) body = Zstd(text);
    if (codec == PackCodec::kSnappy) snappy::Compress(text.data(), text.size(), &body);
  }
  if (body.empty() || body.size() >= text.size()) {
    AppendVarint(out, text.size() << kTagBits | kPlainBlock);
    out += text;
    return;
  }
  const BlockTag tag = codec == PackCodec::kZstd ? kZstdBlock : kSnappyBlock;
  AppendVarint(out, text.size() << kTagBits | tag);
  AppendString(out, body);
}

std::string_view ReadCompressed(ByteReader& in, size_t limit, Scratch& scratch) {
  const uint64_t head = in.Varint();
  const uint64_t size = head >> kTagBits;
  const uint64_t tag = head - (size << kTagBits);
  Require(size <= limit && tag <= kZstdBlock);
  if (tag == kPlainBlock) return {scratch.Hold(in.Bytes(size)), size};
  const std::string_view body = in.String();
  char* out = scratch.Reserve(size);
  Require(tag == kZstdBlock ? Unzstd(body, out, size) : Unsnappy(body, out, size));
  return {out, size};
}

}  // namespace cdrstore::pack
