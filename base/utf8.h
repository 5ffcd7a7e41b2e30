#pragma once

#include <string>
#include <string_view>

namespace cdrstore {

// Printable, and with bytes that are not UTF-8 spelled out as \xNN too: for bytes from outside
// that go into a message or JSON.
std::string Legible(std::string_view bytes);

// Appends `text`, which must be UTF-8, as a JSON string with its quotes.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace cdrstore
