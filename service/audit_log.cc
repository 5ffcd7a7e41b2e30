#include "service/audit_log.h"

#include <cctz/time_zone.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/threads.h"
#include "record/wall_time.h"

namespace cdrstore {
namespace {

constexpr std::string_view kAuditPrefix = "audit-";
constexpr size_t kDayBytes = 10;
constexpr uint64_t kRefusalBurst = 10000;
constexpr uint64_t kRefusalsPerSecond = 100;
constexpr size_t kMaxRefusalGroups = 64;

cctz::time_zone AuditZone(const std::string& name) {
  cctz::time_zone zone;
  cctz::load_time_zone(name, &zone);
  return zone;
}

int AuditFileNumber(const std::filesystem::path& file) {
  return ParseInteger<int>(file.stem().extension().native().substr(1)).value_or(0);
}

// False once somebody has moved or removed it.
bool IsStillInPlace(const File& file) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(file.descriptor(), &opened) == 0 && ::stat(file.name().c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::vector<std::filesystem::path> ListAuditFiles(const std::filesystem::path& directory) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (fnmatch("audit-????[-]??[-]??.[0-9]*.jsonl", entry.path().filename().c_str(), 0) == 0) {
      files.push_back(entry.path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Error(ErrorKind::kFailed, "cannot list {}: {}", directory.native(), error.message());
  }
  std::ranges::sort(files, {}, [](const std::filesystem::path& file) {
    return std::pair(AuditFileDay(file), AuditFileNumber(file));
  });
  return files;
}

std::string AuditFileDay(const std::filesystem::path& file) {
  return file.filename().native().substr(kAuditPrefix.size(), kDayBytes);
}

AuditLog::AuditLog(AuditSettings settings, std::string time_zone)
    : settings_(std::move(settings)),
      time_zone_(std::move(time_zone)),
      next_id_(uint64_t{std::random_device()()} << 32 | std::random_device()()) {}

AuditLog::~AuditLog() {
  upkeep_ = {};
  WriteRefusalCounts();
  SyncFiles();
}

void AuditLog::Open() {
  if (!settings_.enabled) return;
  const std::lock_guard lock(mutex_);
  try {
    Advance(UnixNow());
  } catch (const std::exception& error) {
    throw Error(ErrorKind::kUnavailable, "the audit trail cannot be written: {}", error.what());
  }
}

void AuditLog::Append(std::string_view members) {
  if (!settings_.enabled) return;
  const std::lock_guard lock(mutex_);
  try {
    Advance(UnixNow());
    line_.assign(R"({"time":")").append(time_).append("\",").append(members).append("}\n");
    if (unsynced_.empty() || unsynced_.back() != file_) unsynced_.push_back(file_);
    file_->Write(line_);
    file_bytes_ += line_.size();
  } catch (const std::exception& error) {
    ++failures_;
    // If this fails too, OpenLatestFile ends the torn line.
    if (file_) std::ignore = ::ftruncate(file_->descriptor(), static_cast<off_t>(file_bytes_));
    if (file_ && file_->Size() != file_bytes_) file_.reset();
    if (!std::exchange(failing_, true)) {
      Log(LogLevel::kError, "no records are served until the audit trail can be written: {}",
          error.what());
    }
    throw Error(ErrorKind::kUnavailable,
                "the audit trail cannot be written, so no records are served; see the log");
  }
  if (std::exchange(failing_, false)) Log(LogLevel::kInfo, "the audit trail is written again");
}

bool AuditLog::MayListRefusal(std::string_view group) {
  const std::lock_guard lock(mutex_);
  if (recent_refusals_ < kRefusalBurst) {
    ++recent_refusals_;
    return true;
  }
  const bool fits =
      unlisted_refusals_.size() < kMaxRefusalGroups || unlisted_refusals_.contains(group);
  ++unlisted_refusals_[std::string(fits ? group : R"(,"outcome":"E4xx")")];
  return false;
}

// Once a second.
void AuditLog::WriteRefusalCounts() {
  std::unique_lock lock(mutex_);
  recent_refusals_ -= std::min(recent_refusals_, kRefusalsPerSecond);
  const auto counts = std::exchange(unlisted_refusals_, {});
  lock.unlock();
  try {
    for (const auto& [group, count] : counts) {
      Append(fmt::format(R"("id":"{:x}","action":"flood"{},"refusals":{})", NewId(), group, count));
    }
  } catch (const Error&) {
    // Append has logged it.
  }
}

// Brings the time and the file up to date.
void AuditLog::Advance(int64_t unix_seconds) {
  if (unix_seconds != second_) {
    std::string time =
        cctz::format("%Y-%m-%dT%H:%M:%S%Ez", std::chrono::system_clock::from_time_t(unix_seconds),
                     AuditZone(time_zone_));
    const bool same_day = time.compare(0, kDayBytes, time_, 0, kDayBytes) == 0;
    if (file_ && !(same_day && IsStillInPlace(*file_))) file_.reset();
    time_ = std::move(time);
    second_ = unix_seconds;
  }
  if (file_bytes_ >= settings_.file_bytes) file_.reset();
  if (!file_) OpenLatestFile();
}

void AuditLog::OpenLatestFile() {
  MakeDirectories(settings_.directory);
  const std::string day = time_.substr(0, kDayBytes);
  int number = 1;
  for (const auto& path : ListAuditFiles(settings_.directory)) {
    if (AuditFileDay(path) != day) continue;
    number = AuditFileNumber(path) + (file_size(path) >= settings_.file_bytes ? 1 : 0);
  }
  auto file = std::make_shared<File>(
      settings_.directory / fmt::format("{}{}.{:04}.jsonl", kAuditPrefix, day, number),
      O_RDWR | O_CREAT | O_APPEND);
  char last = '\n';
  if (const uint64_t size = file->Size(); size == 0) {
    SyncDirectory(settings_.directory);
  } else if (::pread(file->descriptor(), &last, 1, static_cast<off_t>(size - 1)) != 1 ||
             last != '\n') {
    file->Write("\n");  // A power cut tore the last line.
  }
  file_bytes_ = file->Size();
  file_ = std::move(file);
  if (!upkeep_.joinable()) {
    upkeep_ = std::jthread([this](const std::stop_token& stop) { Upkeep(stop); });
  }
}

void AuditLog::Upkeep(const std::stop_token& stop) {
  constexpr uint64_t kSecondsBetweenExpiries = 3600;
  uint64_t seconds = 0;
  do {
    if (seconds++ % kSecondsBetweenExpiries == 0) RemoveExpiredFiles();
    WriteRefusalCounts();
    SyncFiles();
  } while (SleepFor(std::chrono::seconds(1), stop));
}

void AuditLog::SyncFiles() {
  std::unique_lock lock(mutex_);
  const auto files = std::exchange(unsynced_, {});
  lock.unlock();
  for (const auto& file : files) {
    if (::fdatasync(file->descriptor()) != 0) {
      Log(LogLevel::kError, "{}", SystemError("cannot sync", file->name()).what());
    }
  }
}

void AuditLog::RemoveExpiredFiles() const {
  if (settings_.keep_months == 0) return;
  const auto today = cctz::convert(std::chrono::system_clock::now(), AuditZone(time_zone_));
  const cctz::civil_month month = cctz::civil_month(today) - settings_.keep_months;
  const std::string first_kept =
      fmt::format("{:04}-{:02}-{:02}", month.year(), month.month(), today.day());
  try {
    for (const auto& path : ListAuditFiles(settings_.directory)) {
      if (AuditFileDay(path) >= first_kept) break;
      std::filesystem::remove(path);
      Log(LogLevel::kInfo, "removed {}, which is past audit.keep_months", path.native());
    }
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, "cannot expire the audit trail: {}", error.what());
  }
}

}  // namespace cdrstore
