#include "record/subscriber.h"

#include <algorithm>

#include "base/text.h"
#include "record/row.h"

namespace cdrstore {

std::string_view NormalizeSubscriber(std::string_view text, std::string_view country_code) {
  text = TrimKey(text);
  const size_t exit_code = text.starts_with('+') ? 1 : text.starts_with("00") ? 2 : 0;
  if (exit_code == 0 && text.size() != 13) return text;
  if (!text.substr(exit_code).starts_with(country_code)) return text;
  const std::string_view national = text.substr(exit_code + country_code.size());
  const bool fits = country_code == "86" ? national.size() == 11 && national.front() == '1'
                                         : exit_code > 0 && national.size() >= 7 &&
                                               national.size() <= 12 && !national.starts_with("00");
  return fits && IsDigits(national) ? national : text;
}

bool IsValidSubscriber(std::string_view subscriber) {
  return !subscriber.empty() && subscriber.size() <= kMaxSubscriberBytes &&
         !HasControlCharacter(subscriber);
}

std::string_view TrimKey(std::string_view text) {
  const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  while (!text.empty() && !(plain(text.front()) && plain(text.back()))) {
    const size_t before = text.size();
    text = Trim(text);
    for (const std::string_view blank : {"\u00a0", "\u3000", "\u200b", "\u202f", "\ufeff"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
    if (text.size() == before) break;
  }
  return text;
}

bool IsDigits(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

bool HasControlCharacter(std::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

}  // namespace cdrstore
