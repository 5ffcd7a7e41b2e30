#include "storage/pack/segment.h"

#include <algorithm>

#include "record/row.h"
#include "storage/pack/digits.h"
#include "storage/pack/model.h"

namespace cdrstore::pack {

SubscriberKey SubscriberKey::Of(std::string_view subscriber) {
  SubscriberKey key{subscriber.size()};
  if (key.size > kMaxDigits || !std::all_of(subscriber.begin(), subscriber.end(), IsDigit)) {
    key.text = subscriber;
    return key;
  }
  for (size_t i = key.size; i-- > 0;) key.backwards = key.backwards * 10 + (subscriber[i] - '0');
  return key;
}

void SubscriberKey::Spell(char* out) const {
  if (text.copy(out, size) > 0) return;
  uint64_t rest = backwards;
  for (size_t i = 0; i < size; ++i, rest /= 10) out[i] = static_cast<char>('0' + rest % 10);
}

void AppendSegment(std::string& out, const Segment& segment, const SubscriberKey& previous) {
  const SubscriberKey& key = segment.subscriber;
  if (!key.text.empty()) {
    AppendVarint(out, key.size << 2 | 3);
    out += key.text;
  } else if (key.size == previous.size && key.backwards >= previous.backwards) {
    AppendVarint(out, (key.backwards - previous.backwards) << 1);
  } else {
    AppendVarint(out, key.size << 2 | 1);
    AppendVarint(out, key.backwards);
  }
  AppendVarint(out, segment.rows << 1 | (segment.text_bytes > 0));
  if (segment.text_bytes > 0) AppendVarint(out, segment.text_bytes);
  AppendString(out, segment.numbers);
}

Segment ReadSegment(ByteReader& in, const SubscriberKey& previous) {
  Segment segment;
  SubscriberKey& key = segment.subscriber;
  const uint64_t head = in.Varint();
  key.size = head % 2 == 0 ? previous.size : head >> 2;
  Require(key.size > 0 && key.size <= kMaxSubscriberBytes);
  if (head % 4 == 3) {
    key.text = in.Bytes(key.size);
  } else {
    key.backwards = head % 2 == 0 ? previous.backwards + (head >> 1) : in.Varint();
  }
  const uint64_t rows = in.Varint();
  segment.rows = rows >> 1;
  if (rows % 2 == 1) segment.text_bytes = in.Varint();
  segment.numbers = in.String();
  return segment;
}

}  // namespace cdrstore::pack
