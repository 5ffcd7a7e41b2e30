#include "storage/store.h"

#include <sys/random.h>
#include <sys/statvfs.h>

#include <set>

#include "base/log.h"
#include "base/serial.h"
#include "base/text.h"
#include "base/threads.h"

namespace cdrstore {
namespace {

// Covers the log, the row keys and the packs. A store in any other format is refused.
constexpr std::string_view kFormatVersion = "1";

std::string NewSecret() {
  std::string secret(32, '\0');
  if (getentropy(secret.data(), secret.size()) != 0) throw SystemError("cannot make", "a secret");
  return secret;
}

// The first change names the format, and is read before any that may be in another.
Change ReadChange(std::string_view bytes) {
  auto change = Deserialize<Change>(bytes);
  if (change.number == 1 && change.properties["format"] != kFormatVersion) {
    throw Error(ErrorKind::kFailed,
                "the store has format {}, and this cdrstore reads format {}; use a newer one",
                change.properties["format"], kFormatVersion);
  }
  return change;
}

void CheckRemovals(const Change& change, const LoadTable& loads) {
  std::set<LoadId> added;
  for (const LedgerEntry& entry : change.added) {
    if (entry.state == LoadState::kLoaded) added.insert(entry.id);
  }
  std::set<LoadId> removed;
  for (const Removal& removal : change.removed) {
    const bool loaded = loads.IsVisible(removal.id) || added.contains(removal.id);
    if (!loaded || !removed.insert(removal.id).second) {
      throw Error(ErrorKind::kFailed, "file {} is not loaded", removal.id);
    }
  }
}

}  // namespace

Store::Store(std::unique_ptr<Engine> engine, StorageSettings settings, Opening opening)
    : engine_(std::move(engine)), settings_(std::move(settings)), ledger_(*engine_) {
  engine_->ReadLog(0, [this](std::string_view bytes) {
    ledger_.Apply(ReadChange(bytes));
    return true;
  });
  ledger_.Publish();
  CreateIfNew();
  CheckFixedSettings(settings_);
  secret_ = ledger_.Property("secret");
  if (const std::string why = ledger_.Property(kUnfinished);
      !why.empty() && opening == Opening::kOnlyIfWhole) {
    throw Error(ErrorKind::kFailed, "{}", why);
  }
}

Store::~Store() {
  for (std::jthread& thread : upkeep_) thread.request_stop();
}

void Store::CreateIfNew() {
  Commit(nullptr, [&](const Ledger& ledger) -> std::optional<Change> {
    if (ledger.loads()->change_number() > 0) return std::nullopt;
    return Change{.properties = {{"format", std::string(kFormatVersion)},
                                 {"time_zone", settings_.time_zone},
                                 {"country_code", settings_.country_code},
                                 {"secret", NewSecret()}}};
  });
}

void Store::CheckFixedSettings(const StorageSettings& settings) const {
  for (const auto& [key, wanted] : {std::pair{"time_zone", settings.time_zone},
                                    std::pair{"country_code", settings.country_code}}) {
    if (const std::string fixed = ledger_.Property(key); fixed != wanted) {
      throw Error(ErrorKind::kInvalid,
                  "{} is {}, but the store was made with {} and cannot change; set it back", key,
                  wanted, fixed);
    }
  }
}

void Store::CatchUp() {
  engine_->ReadLog(ledger_.loads()->change_number(), [this](std::string_view bytes) {
    ledger_.Apply(ReadChange(bytes));
    ledger_.Publish();
    return true;
  });
}

const Ledger& Store::ReadLedger() {
  if (engine_->IsShared()) CatchUp();
  return ledger_;
}

Snapshot Store::TakeSnapshot() {
  Snapshot snapshot{ReadLedger().loads()};
  // Tables pinned after a later change could already lack the rows of a load that it removed.
  while (true) {
    snapshot.tables = engine_->Pin(snapshot.loads->change_number());
    auto latest = ledger_.loads();
    if (latest == snapshot.loads) return snapshot;
    snapshot.loads = std::move(latest);
  }
}

LoadId Store::ReserveLoadIds(size_t count) {
  return engine_->ReserveLoadIds(count, ledger_.highest_id());
}

std::unique_ptr<Staging> Store::BeginStaging(const Progress& progress) {
  while (engine_->Tidy(*this, TidyEffort::kRelief, {.stop = progress.stop})) {
    progress.ThrowIfStopped();
  }
  return engine_->NewStaging();
}

std::optional<Change> Store::Commit(Staging* staging, const Decision& decide) {
  const std::lock_guard lock(commit_mutex_);
  std::optional<Change> change;
  do {
    const auto loads = ReadLedger().loads();
    change = decide(ledger_);
    if (!change) return std::nullopt;
    CheckRemovals(*change, *loads);
    change->number = loads->change_number() + 1;
    if (change->time == 0) change->time = UnixNow();
  } while (!engine_->Append(change->number, Serialize(*change), staging));
  ledger_.Apply(*change);
  ledger_.Publish();
  for (const auto& observer : observers_) observer(*change);
  return change;
}

void Store::Observe(std::function<void(const Change&)> observer) {
  const std::lock_guard lock(commit_mutex_);
  observers_.push_back(std::move(observer));
}

void Store::StartUpkeep() {
  // Two, so that small steps go on while one thread is in a long one.
  while (upkeep_.size() < 2) {
    upkeep_.emplace_back([this](const std::stop_token& stop) { RunUpkeep(stop); });
  }
}

void Store::RunUpkeep(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  LowerThreadPriority();
  for (auto pause = 0ms; SleepFor(pause, stop);) {
    try {
      pause = engine_->Tidy(*this, TidyEffort::kBackground, {.stop = stop}) ? 0ms : 200ms;
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) Log(LogLevel::kWarning, "upkeep will retry: {}", error.what());
      pause = 10s;
    }
  }
}

void Store::Pack(const Progress& progress) {
  while (engine_->Tidy(*this, TidyEffort::kComplete, progress)) progress.ThrowIfStopped();
}

void Stage(RowBatch& batch, Staging& staging) {
  for (const auto& [month, rows] : batch.Sort()) staging.Write(month, *rows);
  batch.Clear();
}

void RequireFreeSpace(const std::filesystem::path& folder, uint64_t bytes) {
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) != 0) throw SystemError("cannot examine", folder.native());
  if (const uint64_t free = disk.f_bavail * disk.f_frsize; free < bytes) {
    throw Error(ErrorKind::kUnavailable,
                "the disk of {} is nearly full: {} is free, and {} is needed (see storage.reserve)",
                folder.native(), FormatBytes(free), FormatBytes(bytes));
  }
}

}  // namespace cdrstore
