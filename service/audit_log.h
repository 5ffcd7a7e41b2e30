#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/file.h"
#include "config/serving_settings.h"

namespace cdrstore {

// The files of the audit trail: audit-YYYY-MM-DD.NNNN.jsonl, a new one each day and at the size
// limit. Only the process that owns the store writes them. Thread-safe.
class AuditLog {
 public:
  // Touches no file until it is used.
  AuditLog(AuditSettings settings, std::string time_zone);
  ~AuditLog();

  // Opens today's file ahead of the first line. Throws kUnavailable.
  void Open();
  // Writes {"time":"...",MEMBERS} as one line. It is with the kernel on return, and on the disk
  // within about a second. Throws kUnavailable, and then leaves no part of the line behind.
  void Append(std::string_view members);
  // Call it before appending a refusal. False in a flood of them, which could otherwise fill the
  // disk and so stop all queries: the refusal is then only counted, in a later line that has the
  // members `group`.
  bool MayListRefusal(std::string_view group);

  // Unique among the lines of this folder, and of any other but by rare chance.
  uint64_t NewId() { return next_id_++; }
  // Lines that could not be written.
  uint64_t failures() const { return failures_; }
  const AuditSettings& settings() const { return settings_; }

 private:
  void Advance(int64_t unix_seconds);
  void OpenLatestFile();
  void Upkeep(const std::stop_token& stop);
  void WriteRefusalCounts();
  void SyncFiles();
  void RemoveExpiredFiles() const;

  const AuditSettings settings_;
  const std::string time_zone_;
  std::atomic<uint64_t> next_id_;
  std::atomic<uint64_t> failures_ = 0;

  std::mutex mutex_;
  int64_t second_ = -1;
  std::string time_;  // Of second_, as 2017-04-18T09:28:02+08:00.
  std::string line_;
  std::shared_ptr<File> file_;
  uint64_t file_bytes_ = 0;
  std::vector<std::shared_ptr<File>> unsynced_;
  bool failing_ = false;
  uint64_t recent_refusals_ = 0;
  std::map<std::string, uint64_t, std::less<>> unlisted_refusals_;
  std::jthread upkeep_;
};

// The trail's files in `directory`, oldest first.
std::vector<std::filesystem::path> ListAuditFiles(const std::filesystem::path& directory);
// YYYY-MM-DD.
std::string AuditFileDay(const std::filesystem::path& file);

}  // namespace cdrstore
