#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/progress.h"

namespace cdrstore {

struct AuditFilter {
  std::map<std::string, std::string> equal;  // Members that must have exactly these values.
  std::string from;                          // When it was asked, as YYYYMMDDhhmmss; may be empty.
  std::string to;
  bool refused_only = false;
};

struct AuditEntry {
  std::string line;
  std::map<std::string, std::string> members;
};

// Visits the trail's entries in the order of writing, each act once: by its last line, or at the
// end by its first if it never got another. Returns how many lines were not whole JSON objects.
uint64_t SearchAudit(const std::filesystem::path& directory, const AuditFilter& filter,
                     const Progress& progress, const std::function<void(const AuditEntry&)>& visit);

}  // namespace cdrstore
