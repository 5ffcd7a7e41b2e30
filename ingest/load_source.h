#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "record/layout.h"
#include "storage/ledger_entry.h"

namespace cdrstore {

// One file to load. It may be plain, gzip, zstd or zip; the loader never moves or changes it.
struct LoadSource {
  std::filesystem::path path;
  std::string name;    // For the ledger, and to choose the layout.
  std::string layout;  // If there is a layout of this name, it reads the file whatever `name` is.
  std::filesystem::path location;  // As in LedgerEntry. Empty: `path`.
  LoadId retry_of = 0;
  // Set if `path` holds the rejected lines of this load, rather than a whole file.
  std::shared_ptr<const LedgerEntry> lines_of;
};

// What shows that a file was written to or exchanged. Renaming it does not change this.
struct FileStamp {
  uint64_t bytes = 0;
  int64_t modified_ns = 0;

  // Nothing unless it is a regular file.
  static std::optional<FileStamp> Of(const std::filesystem::path& path);
  // Whether the file is there and has the stamp that ToString gave.
  static bool Matches(const std::filesystem::path& path, std::string_view stamp);

  int64_t modified_at() const { return modified_ns / 1000000000; }
  std::string ToString() const;
  bool operator==(const FileStamp&) const = default;
};

// Whether the last part of a name says that the file is hidden or still being written.
bool IsTemporaryName(std::string_view name);
// Whether the file only says that others are ready: _SUCCESS, or any layout's ready suffix.
bool IsMarkerName(std::string_view name, std::span<const Layout> layouts);

}  // namespace cdrstore
