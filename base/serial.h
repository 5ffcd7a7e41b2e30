#pragma once

#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "base/bytes.h"

// Stores a struct as its fields in order. The struct lists them once, for both directions:
//
//   static auto Fields(auto& self) { return std::tie(self.id, self.name); }
//
// A struct is length-prefixed and fields missing at its end keep their defaults, so a later
// version may append fields, but never reorder or remove them.
namespace cdrstore {
namespace serial_detail {

template <typename T>
concept Listed = requires(T& value) { T::Fields(value); };

template <typename T>
void Write(std::string& out, const T& value) {
  if constexpr (Listed<T>) {
    std::string body;
    std::apply([&](const auto&... field) { (Write(body, field), ...); }, T::Fields(value));
    AppendString(out, body);
  } else if constexpr (std::is_same_v<T, std::string>) {
    AppendString(out, value);
  } else if constexpr (std::is_same_v<T, char>) {
    AppendVarint(out, static_cast<uint8_t>(value));
  } else if constexpr (std::is_signed_v<T>) {
    AppendVarint(out, ZigZag(value));
  } else if constexpr (std::is_scalar_v<T>) {
    AppendVarint(out, static_cast<uint64_t>(value));
  } else if constexpr (requires { value.second; }) {
    Write(out, value.first);
    Write(out, value.second);
  } else {
    AppendVarint(out, value.size());
    for (const auto& item : value) Write(out, item);
  }
}

template <typename T>
void Read(ByteReader& in, T& value) {
  if constexpr (Listed<T>) {
    ByteReader body(in.String());
    std::apply([&](auto&... field) { ((body.rest().empty() ? void() : Read(body, field)), ...); },
               T::Fields(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.String();
  } else if constexpr (std::is_signed_v<T> && !std::is_same_v<T, char>) {
    value = static_cast<T>(UnZigZag(in.Varint()));
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.Varint());
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (uint64_t left = in.Varint(); left > 0; --left) {
      typename T::key_type key{};
      Read(in, key);
      Read(in, value[key]);
    }
  } else {
    for (uint64_t left = in.Varint(); left > 0; --left) Read(in, value.emplace_back());
  }
}

}  // namespace serial_detail

template <typename T>
std::string Serialize(const T& value) {
  std::string out;
  serial_detail::Write(out, value);
  return out;
}

// Throws kDamaged on bytes that Serialize did not write.
template <typename T>
T Deserialize(std::string_view bytes) {
  ByteReader in(bytes);
  T value{};
  serial_detail::Read(in, value);
  return value;
}

}  // namespace cdrstore
