#include "base/utf8.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace cdrstore {

std::string Legible(std::string_view bytes) {
  std::string text;
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  for (size_t next = 0; next < bytes.size();) {
    const size_t start = next;
    UChar32 character = 0;
    U8_NEXT(data, next, bytes.size(), character);
    for (size_t i = start; i < next; ++i) {
      text += character < 0 ? fmt::format("\\x{:02x}", data[i]) : std::string(1, bytes[i]);
    }
  }
  return Printable(text);
}

void AppendJsonString(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += boost::json::serialize(boost::json::string_view(text.data(), text.size()));
  }
}

}  // namespace cdrstore
