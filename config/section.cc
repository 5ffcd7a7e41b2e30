#include "config/section.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace cdrstore {

struct Section::Mapping {
  struct Entry {
    std::string key;
    int line;
    YAML::Node value;
  };

  const Entry* Find(std::string_view key) const {
    const auto found = std::ranges::find(entries, key, &Entry::key);
    return found == entries.end() ? nullptr : &*found;
  }

  // The value of `key`, which from now on is a known key; null if absent or left empty.
  const YAML::Node* Take(std::string_view key) {
    known.emplace(key);
    const Entry* entry = Find(key);
    return entry == nullptr || entry->value.IsNull() ? nullptr : &entry->value;
  }

  std::string prefix;
  int line = 1;
  std::vector<Entry> entries;
  std::set<std::string> known;
};

struct Section::Document {
  std::string Describe(int line, std::string_view key, std::string_view message) const {
    return fmt::format("{}:{}: {}{}{}", name, line, key, key.empty() ? "" : ": ", message);
  }

  void Note(int line, std::string_view key, std::string_view message) {
    problems.emplace(line, Describe(line, key, message));
  }

  Mapping* Add(const YAML::Node* node, const std::string& path, int line) {
    Mapping& mapping = mappings.emplace_back();
    mapping.prefix = path.empty() ? "" : path + ".";
    mapping.line = line;
    if (node == nullptr || node->IsNull()) return &mapping;
    if (!node->IsMap()) {
      Note(line, path, "expected lines of the form `key: value`");
      return &mapping;
    }
    for (const auto& item : *node) {
      const std::string& key = item.first.Scalar();
      const int key_line = item.first.Mark().line + 1;
      if (mapping.Find(key) != nullptr) {
        Note(key_line, mapping.prefix + key, "given twice");
      } else {
        mapping.entries.push_back({key, key_line, item.second});
      }
    }
    return &mapping;
  }

  std::string name;
  std::filesystem::path folder;
  std::deque<Mapping> mappings;
  std::multimap<int, std::string> problems;
};

namespace {

using Units = std::initializer_list<std::pair<std::string_view, uint64_t>>;

std::optional<uint64_t> ParseQuantity(std::string_view text, Units units) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = ParseInteger<uint64_t>(text.substr(0, digits));
  for (const auto& [unit, scale] : units) {
    constexpr uint64_t kLargest = uint64_t{1} << 60;
    if (number && Trim(text.substr(digits)) == unit && *number <= kLargest / scale) {
      return *number * scale;
    }
  }
  return std::nullopt;
}

}  // namespace

Address Address::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = ParseInteger<uint16_t>(text.substr(colon + 1));
  if (colon == std::string_view::npos || colon == 0 || !port) {
    throw Error(ErrorKind::kInvalid, "'{}' is not HOST:PORT, such as 127.0.0.1:7420", text);
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), *port};
}

std::string Address::ToString() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

Section::Section(std::shared_ptr<Document> document, Mapping* mapping)
    : document_(std::move(document)), mapping_(mapping) {}

Section Section::Parse(const std::string& yaml, std::string name, std::filesystem::path folder) {
  auto document = std::make_shared<Document>();
  document->name = std::move(name);
  document->folder = std::move(folder);
  YAML::Node root;
  try {
    for (const YAML::Node& part : YAML::LoadAll(yaml)) {
      if (root.IsNull()) {
        root = part;
      } else if (!part.IsNull()) {
        document->Note(part.Mark().line + 1, "", "a second YAML document; remove the --- above");
      }
    }
  } catch (const YAML::Exception& error) {
    document->Note(error.mark.line + 1, "", "not valid YAML: " + error.msg);
  }
  Mapping* mapping = document->Add(&root, "", 1);
  return {std::move(document), mapping};
}

std::vector<std::string> Section::Problems() const {
  auto by_line = document_->problems;
  for (const Mapping& mapping : document_->mappings) {
    for (const Mapping::Entry& entry : mapping.entries) {
      if (mapping.known.contains(entry.key)) continue;
      const std::string message =
          fmt::format("unknown key; the keys here are {}", fmt::join(mapping.known, ", "));
      by_line.emplace(entry.line,
                      document_->Describe(entry.line, mapping.prefix + entry.key, message));
    }
  }
  std::vector<std::string> problems;
  problems.reserve(by_line.size());
  for (auto& [line, problem] : by_line) problems.push_back(std::move(problem));
  return problems;
}

void Section::Problem(std::string_view key, std::string_view message) {
  const Mapping::Entry* entry = mapping_->Find(key);
  mapping_->known.emplace(key);
  document_->Note(entry != nullptr ? entry->line : mapping_->line,
                  mapping_->prefix + std::string(key), message);
}

bool Section::ReadScalar(std::string_view key, std::string& text) {
  const YAML::Node* node = mapping_->Take(key);
  if (node == nullptr) return false;
  if (!node->IsScalar()) {
    Problem(key, "expected a single value");
    return false;
  }
  text = node->Scalar();
  return true;
}

void Section::Read(std::string_view key, std::string& value) { ReadScalar(key, value); }

void Section::Read(std::string_view key, bool& value) {
  const YAML::Node* node = mapping_->Take(key);
  if (node != nullptr && !YAML::convert<bool>::decode(*node, value)) {
    Problem(key, "expected true or false");
  }
}

void Section::Read(std::string_view key, Address& value) {
  std::vector<Address> addresses{value};
  Read(key, addresses);
  if (addresses.size() > 1) Problem(key, "expected a single address");
  if (!addresses.empty()) value = addresses.front();
}

void Section::Read(std::string_view key, std::vector<std::string>& values) {
  const YAML::Node* node = mapping_->Take(key);
  if (node == nullptr) return;
  if (node->IsScalar()) {
    values = {node->Scalar()};
    return;
  }
  const auto scalar = [](const YAML::Node& item) { return item.IsScalar(); };
  if (!node->IsSequence() || !std::all_of(node->begin(), node->end(), scalar)) {
    Problem(key, "expected a list of values, such as [a, b]");
    return;
  }
  values = node->as<std::vector<std::string>>();
}

void Section::Read(std::string_view key, std::vector<Address>& values) {
  if (mapping_->Take(key) == nullptr) return;
  std::vector<std::string> texts;
  Read(key, texts);
  try {
    std::vector<Address> addresses(texts.size());
    std::ranges::transform(texts, addresses.begin(), Address::Parse);
    values = std::move(addresses);
  } catch (const Error& error) {
    Problem(key, error.what());
  }
}

void Section::Read(std::string_view key, std::filesystem::path& value) {
  if (std::string text; ReadScalar(key, text)) {
    if (text.empty() && !value.empty()) Problem(key, "expected a path");
    value = text;
  }
  if (value.empty()) return;
  value = (document_->folder / value).lexically_normal();
  if (!value.has_filename()) value = value.parent_path();
}

void Section::Read(std::string_view key, std::chrono::milliseconds& value) {
  std::string text;
  if (!ReadScalar(key, text)) return;
  const auto parsed = ParseQuantity(
      text, {{"ms", 1}, {"", 1000}, {"s", 1000}, {"m", 60000}, {"h", 3600000}, {"d", 86400000}});
  constexpr uint64_t kCentury = uint64_t{36525} * 86400000;
  if (parsed && *parsed <= kCentury) {
    value = std::chrono::milliseconds(*parsed);
  } else {
    Problem(key, fmt::format("'{}' is not a duration such as 500ms, 30s, 5m, 2h or 7d", text));
  }
}

void Section::ReadBytes(std::string_view key, uint64_t& value, uint64_t min) {
  std::string text;
  if (!ReadScalar(key, text)) return;
  const auto parsed = ParseQuantity(
      text, {{"", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"TiB", 1ULL << 40}});
  if (!parsed) {
    Problem(key, fmt::format("'{}' is not a size such as 64KiB, 512MiB or 2GiB", text));
  } else if (*parsed < min) {
    Problem(key, fmt::format("must be at least {}", FormatBytes(min)));
  } else {
    value = *parsed;
  }
}

int64_t Section::ReadInteger(std::string_view key, int64_t fallback, int64_t min, int64_t max) {
  std::string text;
  if (!ReadScalar(key, text)) return fallback;
  const auto parsed = ParseInteger<int64_t>(text);
  if (parsed && *parsed >= min && *parsed <= max) return *parsed;
  Problem(key, fmt::format("'{}' is not a whole number from {} to {}", text, min, max));
  return fallback;
}

size_t Section::ReadChoiceIndex(std::string_view key, const std::vector<std::string_view>& names) {
  std::string text;
  if (!ReadScalar(key, text)) return names.size();
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    Problem(key, fmt::format("'{}' is not one of {}", text, fmt::join(names, ", ")));
  }
  return found - names.begin();
}

Section Section::Child(std::string_view key) {
  const Mapping::Entry* entry = mapping_->Find(key);
  return {document_, document_->Add(mapping_->Take(key), mapping_->prefix + std::string(key),
                                    entry != nullptr ? entry->line : mapping_->line)};
}

std::vector<Section> Section::Children(std::string_view key) {
  std::vector<Section> children;
  const YAML::Node* list = mapping_->Take(key);
  if (list == nullptr) return children;
  if (!list->IsSequence()) {
    Problem(key, "expected a list, with `-` before each item");
    return children;
  }
  for (const YAML::Node& item : *list) {
    const std::string path = fmt::format("{}{}[{}]", mapping_->prefix, key, children.size());
    children.push_back({document_, document_->Add(&item, path, item.Mark().line + 1)});
  }
  return children;
}

std::vector<std::string> Section::Keys() const {
  std::vector<std::string> keys;
  keys.reserve(mapping_->entries.size());
  for (const Mapping::Entry& entry : mapping_->entries) keys.push_back(entry.key);
  return keys;
}

bool Section::Has(std::string_view key) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  return entry != nullptr && !entry->value.IsNull();
}

bool Section::IsMapping(std::string_view key) const {
  return Has(key) && mapping_->Find(key)->value.IsMap();
}

}  // namespace cdrstore
