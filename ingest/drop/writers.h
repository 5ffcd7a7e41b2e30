#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <set>
#include <utility>

namespace cdrstore {

enum class Writers { kNone, kSome, kUnknown };

// Asks the kernel whether any process has the file open for writing. It knows only on a local disk,
// and tells only the file's owner and those with CAP_LEASE. Thread-safe.
Writers AskForWriters(const std::filesystem::path& path);

// The same, but where the kernel does not tell, it looks through the processes that it may see:
// once, when first needed.
class WriterProbe {
 public:
  Writers Probe(const std::filesystem::path& path);

 private:
  std::optional<std::set<std::pair<dev_t, ino_t>>> open_for_writing_;
};

}  // namespace cdrstore
