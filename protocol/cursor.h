#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "record/wall_time.h"

namespace cdrstore {

// The record after which a page resumes.
struct CursorPlace {
  WallTime time = 0;
  std::string type;
  uint64_t fingerprint = 0;

  bool operator==(const CursorPlace&) const = default;
};

// Makes and reads cursors: a place and a digest of its query, under AES key wrap (RFC 3394), as 64
// characters of base64. Without the store's secret a cursor can be neither read nor forged.
class CursorSeal {
 public:
  // `query` is any text that differs between queries that must not share cursors.
  CursorSeal(std::string_view store_secret, std::string_view query);

  std::string Seal(const CursorPlace& place) const;
  // Throws kInvalid unless Seal made `cursor` with the same secret and query.
  CursorPlace Open(std::string_view cursor) const;

 private:
  std::array<unsigned char, 32> key_;
  std::array<unsigned char, 32> query_digest_;
};

// SHA-256, without OpenSSL's search for an implementation at every call.
std::array<unsigned char, 32> Sha256(std::string_view bytes);

}  // namespace cdrstore
