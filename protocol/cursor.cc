#include "protocol/cursor.h"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>

#include "base/bytes.h"
#include "record/row.h"

namespace cdrstore {
namespace {

// Time 8, fingerprint 8, the type's length 1, the type 16, and the start of the query's digest.
constexpr size_t kDigestBytes = 7;
constexpr size_t kPlainBytes = 8 + 8 + 1 + kMaxTypeBytes + kDigestBytes;
constexpr size_t kWrappedBytes = kPlainBytes + 8;
constexpr size_t kCursorBytes = kWrappedBytes / 3 * 4;
static_assert(kCursorBytes == 64);

unsigned char* Unsigned(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

// Empty if the bytes were not wrapped with this key.
std::string KeyWrap(const unsigned char* key, std::string bytes, bool wrap) {
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "AES-256-WRAP", nullptr);
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  if (!context || EVP_CipherInit_ex2(context.get(), kCipher, key, nullptr, wrap, nullptr) != 1) {
    throw Error(ErrorKind::kFailed, "OpenSSL offers no AES key wrap");
  }
  std::string result(kCursorBytes, '\0');
  int size = 0;
  const bool done = EVP_CipherUpdate(context.get(), Unsigned(result), &size, Unsigned(bytes),
                                     static_cast<int>(bytes.size())) == 1;
  result.resize(done && size > 0 ? size : 0);
  return result;
}

}  // namespace

std::array<unsigned char, 32> Sha256(std::string_view bytes) {
  static const EVP_MD* const kDigest = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, kDigest, nullptr) != 1) {
    throw Error(ErrorKind::kFailed, "OpenSSL offers no SHA-256");
  }
  return digest;
}

// A cursor of another form must get another label, so that no version misreads it.
CursorSeal::CursorSeal(std::string_view store_secret, std::string_view query)
    : key_(Sha256(std::string("cursor 1 ").append(store_secret))), query_digest_(Sha256(query)) {}

std::string CursorSeal::Seal(const CursorPlace& place) const {
  std::string plain;
  plain.reserve(kPlainBytes);
  AppendOrdered(plain, place.time);
  AppendOrdered(plain, place.fingerprint);
  AppendString(plain, place.type);
  plain.resize(kPlainBytes - kDigestBytes);
  plain.append(query_digest_.begin(), query_digest_.begin() + kDigestBytes);
  std::string wrapped = KeyWrap(key_.data(), std::move(plain), true);
  if (wrapped.empty()) throw Error(ErrorKind::kFailed, "OpenSSL cannot seal a cursor");
  std::string cursor(kCursorBytes, '\0');
  EVP_EncodeBlock(Unsigned(cursor), Unsigned(wrapped), kWrappedBytes);
  return cursor;
}

CursorPlace CursorSeal::Open(std::string_view cursor) const {
  std::string text(cursor);
  std::string wrapped(kWrappedBytes, '\0');
  const bool decoded =
      text.size() == kCursorBytes && text.find('=') == text.npos &&
      EVP_DecodeBlock(Unsigned(wrapped), Unsigned(text), kCursorBytes) == kWrappedBytes;
  const std::string plain = decoded ? KeyWrap(key_.data(), std::move(wrapped), false) : "";
  if (plain.size() != kPlainBytes) {
    throw Error(ErrorKind::kInvalid,
                "the cursor is not one that this store gave; leave it blank for a first page");
  }
  if (!plain.ends_with({reinterpret_cast<const char*>(query_digest_.data()), kDigestBytes})) {
    throw Error(ErrorKind::kInvalid,
                "the cursor belongs to another query; repeat the column code, subscriber, from, "
                "to, type and order of the first page");
  }
  ByteReader reader(plain);
  CursorPlace place;
  place.time = static_cast<WallTime>(reader.Ordered());
  place.fingerprint = reader.Ordered();
  place.type = reader.String();
  return place;
}

}  // namespace cdrstore
