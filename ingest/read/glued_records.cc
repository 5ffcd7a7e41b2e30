#include "ingest/read/glued_records.h"

#include <cctype>

#include "record/subscriber.h"

namespace cdrstore {
namespace {

enum class FieldKind { kEmpty, kDigits, kText };

FieldKind KindOf(std::string_view field) {
  if (field.empty()) return FieldKind::kEmpty;
  if (field.starts_with('+')) field.remove_prefix(1);
  return IsDigits(field) ? FieldKind::kDigits : FieldKind::kText;
}

// Whether the fields among the keys have a pattern that is unlikely to come again by chance.
bool HasTellingStart(std::span<const std::string_view> fields, const KeyColumns& keys) {
  size_t others = 0;
  bool has_text = false;
  for (size_t i = 1; i < keys.Span(); ++i) {
    if (i == keys.subscriber || i == keys.time || i == keys.clock) continue;
    ++others;
    has_text = has_text || KindOf(fields[i]) == FieldKind::kText;
  }
  return others >= 3 && has_text;
}

// Whether `joint` is the last field of one record run into the first of another, like `first`.
bool EndsInFieldLike(std::string_view joint, std::string_view first) {
  if (first.empty() || joint.size() <= first.size()) return false;
  const size_t seam = joint.size() - first.size();
  if (!IsDigits(first)) return joint.ends_with(first);
  // Not SIP/13900000412 or +8613900000412.
  constexpr size_t kShortestNumber = 5;
  const auto before = static_cast<unsigned char>(joint[seam - 1]);
  return first.size() >= kShortestNumber && IsDigits(joint.substr(seam)) &&
         (before >= 0x80 || std::isalpha(before) != 0);
}

}  // namespace

bool ResemblesRecordStart(std::span<const std::string_view> fields, size_t start,
                          const KeyColumns& keys) {
  const auto alike_up_to = [&](size_t end) {
    for (size_t i = 1; i < end; ++i) {
      if (KindOf(fields[i]) != KindOf(fields[start + i])) return false;
    }
    return true;
  };
  if (fields[start + keys.subscriber].empty()) return false;
  if (alike_up_to(keys.Span()) && HasTellingStart(fields, keys)) return true;
  return fields.size() == 2 * start + 1 && EndsInFieldLike(fields[start], fields.front()) &&
         alike_up_to(start);
}

}  // namespace cdrstore
