#include "storage/hbase/key_format.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"

namespace cdrstore::hbase {
namespace {

using Wide = unsigned __int128;

constexpr uint64_t kHashBuckets = 0x10000;
constexpr uint64_t kEightDigits = 100'000'000;
constexpr size_t kHashesBytes = KeyFormat::kFingerprintBytes + KeyFormat::kCheckBytes;
// In ASCII order, so that the digits sort as the number does.
constexpr std::string_view kBase64 =
    "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
// In a type, a byte up to this one is written as this one and the byte plus kEscapeOffset. A space
// then sorts before anything in a type, and can end it.
constexpr char kEscape = '!';
constexpr char kEscapeOffset = '0';

// The check comes from another hash function, so that texts with one fingerprint get two keys.
std::array<char, kHashesBytes> Hashes(uint64_t fingerprint, std::string_view text) {
  Wide bits = Wide{fingerprint} << (6 * KeyFormat::kCheckBytes) |
              XXH64(text.data(), text.size(), 0) >> (64 - 6 * KeyFormat::kCheckBytes);
  std::array<char, kHashesBytes> digits{};
  for (size_t i = digits.size(); i-- > 0; bits >>= 6) digits[i] = kBase64[bits & 63];
  return digits;
}

void AppendType(std::string& key, std::string_view type, size_t width) {
  const size_t end = key.size() + width;
  for (const char byte : type) {
    const bool escaped = static_cast<uint8_t>(byte) <= kEscape;
    if (escaped) key += kEscape;
    key += escaped ? static_cast<char>(byte + kEscapeOffset) : byte;
  }
  key.resize(std::max(key.size(), end) + 1, ' ');
}

void DecodeType(std::string_view field, std::string& type) {
  type.clear();
  for (size_t i = 0; field[i] != ' '; ++i) {
    const bool escaped = field[i] == kEscape && field[i + 1] != ' ';
    type += escaped ? static_cast<char>(field[++i] - kEscapeOffset) : field[i];
  }
}

[[noreturn]] void ThrowForeignRow() {
  throw Error(ErrorKind::kDamaged,
              "a row in HBase does not match its key; something other than cdrstore wrote it");
}

}  // namespace

KeyFormat::KeyFormat(const KeySettings& settings) : settings_(settings) {
  if (settings.strategy == KeyStrategy::kHash) {
    buckets_ = kHashBuckets;
    bucket_bytes_ = 4;
  } else if (settings.strategy == KeyStrategy::kSalt) {
    buckets_ = settings.salt_buckets;
    bucket_bytes_ = 1;
  }
}

void KeyFormat::AppendBucket(std::string& key, uint64_t bucket) const {
  if (settings_.strategy == KeyStrategy::kHash) {
    key += fmt::format("{:04x}", bucket);
  } else if (settings_.strategy == KeyStrategy::kSalt) {
    // The middle of the bucket's share of the byte, well clear of UniformSplit's points.
    key += static_cast<char>((2 * bucket + 1) * 128 / buckets_);
  }
}

bool KeyFormat::Fits(std::string_view subscriber) const {
  return subscriber.size() <= settings_.subscriber_width &&
         std::all_of(subscriber.begin(), subscriber.end(),
                     [](char byte) { return byte > ' ' && byte < kDigestMark; });
}

void KeyFormat::AppendSubscriber(std::string& key, std::string_view subscriber) const {
  const size_t end = key.size() + settings_.subscriber_width;
  if (Fits(subscriber)) {
    key.append(subscriber.rbegin(), subscriber.rend());
    key.resize(end, ' ');
    return;
  }
  // Decimal digits, to spread over the regions as numbers do.
  for (uint64_t digest = Fingerprint(subscriber); key.size() < end - 1; digest /= 10) {
    key += static_cast<char>('0' + digest % 10);
  }
  key += kDigestMark;
}

void KeyFormat::Encode(const Row& row, std::string& key) const {
  const uint64_t fingerprint = Fingerprint(row.text);
  const bool by_subscriber = settings_.strategy == KeyStrategy::kHash;
  key.clear();
  AppendBucket(key, (by_subscriber ? Fingerprint(row.subscriber) : fingerprint) % buckets_);
  AppendSubscriber(key, row.subscriber);
  key += FormatCompactTime(row.time);
  AppendType(key, row.type, settings_.type_width);
  key.append(Hashes(fingerprint, row.text).data(), kHashesBytes);
  if (!Fits(row.subscriber)) key += row.subscriber;
}

std::string_view KeyFormat::OrderedPart(std::string_view key) const {
  const size_t space = key.find(' ', prefix_bytes() + kTimeBytes + settings_.type_width);
  if (space == std::string_view::npos || key.size() < space + 1 + kHashesBytes) ThrowForeignRow();
  return key.substr(0, space + 1 + kFingerprintBytes);
}

void KeyFormat::Decode(std::string_view key, std::string_view text, Parts& parts) const {
  const std::string_view rest = key.substr(OrderedPart(key).size() - kFingerprintBytes);
  const auto time = ParseCompactTime(key.substr(prefix_bytes(), kTimeBytes));
  const auto hashes = Hashes(Fingerprint(text), text);
  if (!time || !rest.starts_with({hashes.data(), hashes.size()})) ThrowForeignRow();
  parts.time = *time;
  DecodeType(key.substr(prefix_bytes() + kTimeBytes), parts.type);

  std::string_view field = key.substr(bucket_bytes_, settings_.subscriber_width);
  if (field.back() == kDigestMark) {
    parts.subscriber = rest.substr(kHashesBytes);
  } else {
    field = field.substr(0, field.find(' '));
    parts.subscriber.resize(field.size());
    std::reverse_copy(field.begin(), field.end(), parts.subscriber.begin());
  }
  if (parts.subscriber.empty()) ThrowForeignRow();
}

std::vector<KeyRange> KeyFormat::RangesOf(const SubscriberRange& range) const {
  const bool salted = settings_.strategy == KeyStrategy::kSalt;
  std::vector<KeyRange> ranges;
  for (uint64_t bucket = 0; bucket < (salted ? buckets_ : 1); ++bucket) {
    std::string prefix;
    AppendBucket(prefix, salted ? bucket : Fingerprint(range.subscriber) % buckets_);
    AppendSubscriber(prefix, range.subscriber);
    std::string stop = prefix + FormatCompactTime(range.to);
    ++stop.back();
    ranges.push_back({prefix + FormatCompactTime(range.from), std::move(stop)});
  }
  return ranges;
}

std::vector<std::string> KeyFormat::SplitPoints(size_t regions) const {
  std::vector<std::string> points;
  for (uint64_t i = 1; i < regions; ++i) {
    if (settings_.strategy == KeyStrategy::kReverse) {
      points.push_back(fmt::format("{:08}", i * (kEightDigits / regions)));
    } else if (settings_.strategy == KeyStrategy::kHash) {
      points.push_back(fmt::format("{:08x}", i * ((uint64_t{1} << 32) / regions)));
    } else {
      AppendOrdered(points.emplace_back(), i * static_cast<uint64_t>((Wide{1} << 64) / regions));
    }
  }
  return points;
}

std::string KeyFormat::SliceStart(uint64_t index, uint64_t count) const {
  std::string key;
  if (index == 0 || index == count) return key;
  const auto place = static_cast<uint64_t>(Wide{index} * buckets_ * kEightDigits / count);
  AppendBucket(key, place / kEightDigits);
  return key + fmt::format("{:08}", place % kEightDigits);
}

KeyRange KeyFormat::Slice(uint64_t index, uint64_t count) const {
  return {SliceStart(index, count), SliceStart(index + 1, count)};
}

}  // namespace cdrstore::hbase
