#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "base/file.h"

namespace cdrstore {

// An exclusive lock on a file in a store's folder. It ends with the object or with the process.
class StoreLock {
 public:
  // Whoever holds this one owns the store.
  static constexpr std::string_view kOwner = "lock";
  // Held by `serve`, which never lets go, so that a second one need not wait to find out.
  static constexpr std::string_view kServer = "serve.lock";

  // Creates the folder if need be. Nothing if another process holds the lock.
  static std::optional<StoreLock> TryTake(const std::filesystem::path& store,
                                          std::string_view name = kOwner);

 private:
  explicit StoreLock(File file) : file_(std::move(file)) {}

  File file_;
};

// Makes all that this process creates from now on private to the store's owner. If root runs it
// on another user's store, it becomes that user, whose server could not open root's files.
void ActAsOwnerOf(const std::filesystem::path& store);

}  // namespace cdrstore
