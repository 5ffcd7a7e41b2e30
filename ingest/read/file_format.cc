#include "ingest/read/file_format.h"

#include <algorithm>

namespace cdrstore {

std::optional<KeyColumns> KeyColumns::Find(const Layout& layout, const Splitting& splitting) {
  bool complete = true;
  const auto find = [&](const FieldRef& field) {
    const auto column = ResolveField(field, &layout, splitting, "");
    complete = complete && column;
    return column.value_or(0);
  };
  KeyColumns keys{find(layout.subscriber), find(layout.time.front())};
  if (layout.time.size() > 1) keys.clock = find(layout.time.back());
  if (!layout.type.empty()) keys.type = find(layout.type);
  if (!complete) return std::nullopt;
  return keys;
}

size_t KeyColumns::Span() const {
  return std::max({subscriber, time, clock.value_or(0), type.value_or(0)}) + 1;
}

}  // namespace cdrstore
