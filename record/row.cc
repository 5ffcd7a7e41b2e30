#include "record/row.h"

#include <xxhash.h>

#include <algorithm>

namespace cdrstore {

OwnedRow& OwnedRow::operator=(const OwnedRow& other) {
  if (this != &other) Assign(other.row_);
  return *this;
}

void OwnedRow::Assign(const Row& row) {
  const size_t size = row.subscriber.size() + row.type.size() + row.text.size();
  if (bytes_.size() < size) bytes_.resize(size);
  char* end = bytes_.data();
  const auto keep = [&end](std::string_view part) {
    const std::string_view kept(end, part.size());
    end = std::copy(part.begin(), part.end(), end);
    return kept;
  };
  row_ = {keep(row.subscriber), row.time, keep(row.type), keep(row.text), row.load};
}

uint64_t Fingerprint(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::strong_ordering CompareReversed(std::string_view left, std::string_view right) {
  return std::lexicographical_compare_three_way(
      left.rbegin(), left.rend(), right.rbegin(), right.rend(),
      [](unsigned char a, unsigned char b) { return a <=> b; });
}

std::strong_ordering CompareRows(const Row& left, const Row& right) {
  if (left.subscriber != right.subscriber) {
    return CompareReversed(left.subscriber, right.subscriber);
  }
  if (left.time != right.time) return left.time <=> right.time;
  if (left.type != right.type) return left.type <=> right.type;
  if (left.text == right.text) return left.load <=> right.load;
  const auto by_fingerprint = Fingerprint(left.text) <=> Fingerprint(right.text);
  return std::is_neq(by_fingerprint) ? by_fingerprint : left.text <=> right.text;
}

}  // namespace cdrstore
