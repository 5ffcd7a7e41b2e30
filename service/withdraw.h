#pragma once

#include <span>
#include <string>
#include <vector>

#include "storage/store.h"

namespace cdrstore {

// Takes the records of these files back out in one commit, with those that retries of their
// rejected lines brought. Returns every load that was removed. Throws kFailed, and changes nothing,
// unless all are loaded.
std::vector<LoadId> Withdraw(Store& store, std::span<const LoadId> ids, const std::string& actor,
                             const std::string& reason);

}  // namespace cdrstore
