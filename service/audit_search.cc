#include "service/audit_search.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cstring>
#include <fstream>
#include <optional>

#include "base/utf8.h"
#include "service/audit_log.h"

namespace cdrstore {
namespace {

// 2017-04-18T09:28:02+08:00 as 20170418092802, or just the date's digits.
std::string TimeDigits(std::string_view time) {
  std::string digits(time.substr(0, 19));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return digits;
}

bool IsInPeriod(const std::string& digits, const AuditFilter& filter) {
  return digits >= filter.from.substr(0, digits.size()) &&
         (filter.to.empty() || digits <= filter.to);
}

std::optional<AuditEntry> ParseAuditLine(const std::string& line) {
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(line, error);
  if (error || !value.is_object()) return std::nullopt;
  AuditEntry entry{line};
  for (const auto& [key, member] : value.get_object()) {
    entry.members.emplace(key, member.is_string() ? std::string(member.get_string())
                                                  : boost::json::serialize(member));
  }
  return entry;
}

// What a matching line must hold. Inside a value its quotes would be escaped, so finding it is
// proof, and nearly no line of a search needs parsing.
std::vector<std::string> Needles(const AuditFilter& filter) {
  std::vector<std::string> needles;
  for (const auto& [key, value] : filter.equal) {
    AppendJsonString(needles.emplace_back('"' + key + "\":"), Legible(value));
  }
  if (filter.refused_only) needles.emplace_back(R"("outcome":"E)");
  return needles;
}

}  // namespace

uint64_t SearchAudit(const std::filesystem::path& directory, const AuditFilter& filter,
                     const Progress& progress,
                     const std::function<void(const AuditEntry&)>& visit) {
  const std::vector<std::string> needles = Needles(filter);
  const auto files = ListAuditFiles(directory);
  std::map<std::string, AuditEntry> unfinished;
  uint64_t unreadable = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    progress.Report(i, files.size());
    if (!IsInPeriod(TimeDigits(AuditFileDay(files[i])), filter)) continue;
    std::ifstream file(files[i]);
    // A last line without its end is still being written.
    for (std::string line; std::getline(file, line) && !file.eof();) {
      progress.ThrowIfStopped();
      const auto holds = [&](const std::string& needle) {
        return ::memmem(line.data(), line.size(), needle.data(), needle.size()) != nullptr;
      };
      if (!std::ranges::all_of(needles, holds)) continue;
      auto entry = ParseAuditLine(line);
      if (!entry) ++unreadable;
      if (!entry || !IsInPeriod(TimeDigits(entry->members["time"]), filter)) continue;
      const std::string id = entry->members["id"];
      if (entry->members["outcome"] == "started") {
        unfinished.emplace(id, std::move(*entry));
      } else {
        unfinished.erase(id);
        visit(*entry);
      }
    }
    if (!file.eof()) throw SystemError("cannot read", files[i].native());
  }
  for (const auto& [id, entry] : unfinished) visit(entry);
  return unreadable;
}

}  // namespace cdrstore
