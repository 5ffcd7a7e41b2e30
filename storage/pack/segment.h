#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

// The framing of a column pack: its size, one block of text, then a segment for each subscriber.
namespace cdrstore::pack {

// What a decoder accepts. Encoders end their packs far sooner.
inline constexpr size_t kMaxPackRows = 16384;
inline constexpr size_t kMaxPackBytes = size_t{4} << 20;  // Of subscribers, types and texts.

// A subscriber in a pack. Most are digits, and in row-key order those, read backwards, are rising
// numbers, which take few bytes and can be passed over without being spelled.
struct SubscriberKey {
  static SubscriberKey Of(std::string_view subscriber);
  // Writes `size` bytes.
  void Spell(char* out) const;

  bool operator==(const SubscriberKey&) const = default;

  size_t size = 0;
  uint64_t backwards = 0;
  std::string_view text;  // Empty for digits.
};

struct Segment {
  SubscriberKey subscriber;
  size_t rows = 0;
  size_t text_bytes = 0;  // Its share of the pack's text.
  std::string_view numbers;
};

// `previous` is the key of the segment before, whose text need not be valid any more.
void AppendSegment(std::string& out, const Segment& segment, const SubscriberKey& previous);
Segment ReadSegment(ByteReader& in, const SubscriberKey& previous);

}  // namespace cdrstore::pack
