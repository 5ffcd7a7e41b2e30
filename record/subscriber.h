#pragma once

#include <string_view>

namespace cdrstore {

// The key that a subscriber is stored and found under, as a part of `text`: trimmed, and without
// the store's own country code. With code 86, +86N, 0086N and 86N become N if N is an 11-digit
// mobile number. Elsewhere +CCN and 00CCN become N if N has 7 to 12 digits.
std::string_view NormalizeSubscriber(std::string_view text, std::string_view country_code);

// Whether a normalised subscriber can be a key: 1 to 32 bytes, with no control character.
bool IsValidSubscriber(std::string_view subscriber);

// Drops blanks from both ends of UTF-8 text, no-break and ideographic spaces among them.
std::string_view TrimKey(std::string_view text);

bool IsDigits(std::string_view text);
bool HasControlCharacter(std::string_view text);

}  // namespace cdrstore
