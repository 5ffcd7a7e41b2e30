#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "ingest/folders.h"

namespace cdrstore {

// A hidden folder of the drop directory, into which a server renames the files of one round before
// it reads them. A lock shows that the server is alive; whoever gets the lock carries on. The
// folder's name fixes where its files go, so the ledger can tell which are already committed.
class Claim {
 public:
  static Claim Create(const std::filesystem::path& drop, const std::string& zone);
  // Nothing if the folder is in use or gone.
  static std::optional<Claim> TakeOver(const std::filesystem::path& folder);

  // Moves a file of the drop directory in. False if another server was quicker.
  bool Take(const std::string& name);
  // The files that it holds.
  std::vector<std::string> Names() const;
  // Makes the files that were taken, and their content, survive a power cut.
  void Sync(const std::vector<std::string>& names);
  // Removes the folder and returns true, unless it still holds files.
  bool RemoveIfEmpty();

  const std::filesystem::path& folder() const { return folder_; }
  // DAY/ROUND, below the archive or the rejects.
  std::string destination() const { return DestinationOfClaim(folder_.filename().native()); }

 private:
  Claim(std::filesystem::path folder, File lock);

  std::filesystem::path folder_;
  File lock_;
  PendingSyncs syncs_;
};

}  // namespace cdrstore
