#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cdrstore {

// HOST:PORT, with an IPv6 host in brackets.
struct Address {
  std::string host;
  uint16_t port = 0;

  // Throws kInvalid.
  static Address Parse(std::string_view text);
  std::string ToString() const;
  bool operator==(const Address&) const = default;
};

// One YAML mapping, read key by key. A key that is absent leaves its value at the default.
// Problems are collected rather than thrown, so that one run lists them all; a key that nobody
// asked for is one of them.
class Section {
 public:
  // `name` is for messages, and relative paths start at `folder`.
  static Section Parse(const std::string& yaml, std::string name, std::filesystem::path folder);

  // Call on the root once everything is read. Each is "FILE:LINE: KEY: problem", in line order.
  std::vector<std::string> Problems() const;

  void Read(std::string_view key, std::string& value);
  void Read(std::string_view key, bool& value);
  void Read(std::string_view key, Address& value);
  // A list, or a single value as a list of one.
  void Read(std::string_view key, std::vector<std::string>& values);
  void Read(std::string_view key, std::vector<Address>& values);
  // Makes the path absolute, a default too. An empty path stays empty.
  void Read(std::string_view key, std::filesystem::path& value);
  // A number with a unit: 500ms, 30s, 5m, 2h, 7d. A bare number is seconds.
  void Read(std::string_view key, std::chrono::milliseconds& value);
  // A number with a unit: 64KiB, 512MiB, 2GiB, 1TiB. A bare number is bytes.
  void ReadBytes(std::string_view key, uint64_t& value, uint64_t min = 0);

  template <typename Integer>
  void Read(std::string_view key, Integer& value, int64_t min, int64_t max) {
    value = static_cast<Integer>(ReadInteger(key, static_cast<int64_t>(value), min, max));
  }

  template <typename Enum>
  void ReadChoice(std::string_view key, Enum& value,
                  std::initializer_list<std::pair<std::string_view, Enum>> choices) {
    std::vector<std::string_view> names;
    for (const auto& choice : choices) names.push_back(choice.first);
    const size_t index = ReadChoiceIndex(key, names);
    if (index < choices.size()) value = choices.begin()[index].second;
  }

  // The mapping under `key`; an empty one if it is absent.
  Section Child(std::string_view key);
  // The list of mappings under `key`.
  std::vector<Section> Children(std::string_view key);

  // For mappings whose keys the user chooses, in the file's order.
  std::vector<std::string> Keys() const;
  bool Has(std::string_view key) const;
  bool IsMapping(std::string_view key) const;

  // Notes a problem with `key`, or with the section itself if the key is absent.
  void Problem(std::string_view key, std::string_view message);

 private:
  struct Document;
  struct Mapping;

  Section(std::shared_ptr<Document> document, Mapping* mapping);
  int64_t ReadInteger(std::string_view key, int64_t fallback, int64_t min, int64_t max);
  size_t ReadChoiceIndex(std::string_view key, const std::vector<std::string_view>& names);
  bool ReadScalar(std::string_view key, std::string& text);

  std::shared_ptr<Document> document_;
  Mapping* mapping_;  // Owned by the document.
};

}  // namespace cdrstore
