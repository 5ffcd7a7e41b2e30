#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "config/ingest_settings.h"
#include "storage/ledger_entry.h"

// Where files go, and how they get there safely.
namespace cdrstore {

inline constexpr std::string_view kClaimPrefix = ".claim-";
inline constexpr std::string_view kCompressedSuffix = ".zst";

// YYYY-MM-DD on the store's clock.
std::string DayFolder(int64_t unix_seconds, const std::string& zone);

// The folder of the drop directory that holds the files bound for DAY/ROUND, and the reverse.
std::string ClaimFolderFor(std::string_view day, std::string_view round);
std::string DestinationOfClaim(std::string_view claim_folder);

// DAY/ID-NAME.SUFFIX, below ingest.rejects.
std::string RejectsName(const std::string& day, LoadId id, const std::string& file_name,
                        std::string_view suffix);

// The folder that an entry's relative location starts at.
const std::filesystem::path& RootOf(const IngestSettings& settings, const LedgerEntry& entry);

// What can be read of a folder, which may be nothing.
std::vector<std::filesystem::directory_entry> ListFolder(const std::filesystem::path& folder);
// The regular files at any depth, by sorted relative name, without hidden and temporary ones.
// Links to folders are not followed. Throws if a folder cannot be read.
std::vector<std::string> ListFilesBelow(const std::filesystem::path& folder);

// Creates and locks a file, on NFS too. Nothing if another holds it, or if its folder is gone.
std::optional<File> TryLockFile(const std::filesystem::path& path);

// Collects files and folders, to make them survive a power cut at the cost of few syncs.
class PendingSyncs {
 public:
  void Add(const std::filesystem::path& path) { paths_.insert(path); }
  // Creates the missing folders above `path`, and adds all that a new name there depends on.
  void PrepareName(const std::filesystem::path& path);
  // Paths that are gone or cannot be read are skipped.
  void Sync();

 private:
  std::set<std::string> paths_;
};

// Moves a file, to another disk too, and never over one with other content. At every moment one of
// the two paths has all of it. False, with nothing changed, if it is written to meanwhile.
bool MoveFile(const std::filesystem::path& from, const std::filesystem::path& to,
              PendingSyncs& syncs);

}  // namespace cdrstore
