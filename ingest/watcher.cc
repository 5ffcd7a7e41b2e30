#include "ingest/watcher.h"

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "base/log.h"
#include "base/text.h"
#include "base/threads.h"
#include "ingest/drop/archive_keeper.h"
#include "ingest/drop/claim_loading.h"
#include "ingest/drop/drop_directory.h"
#include "ingest/drop/writers.h"
#include "ingest/round.h"

namespace cdrstore {

using namespace std::chrono_literals;

class Watcher::Loop {
 public:
  Loop(Loader& loader, IngestSettings settings)
      : loader_(loader), wanted_(std::make_shared<IngestSettings>(std::move(settings))) {
    ApplySettings();
    ended_ = std::async(std::launch::async, [this] { Run(); });
    keeper_ = std::jthread([this](const std::stop_token& stop) { KeepArchive(stop); });
  }

  ~Loop() {
    constexpr auto kLongestDrain = 10s;
    drain_.request_stop();
    keeper_.request_stop();
    ended_.wait_for(kLongestDrain);
    abort_.request_stop();
    ended_.wait();
  }

  void Reconfigure(IngestSettings settings) {
    const std::lock_guard lock(mutex_);
    wanted_ = std::make_shared<IngestSettings>(std::move(settings));
  }

  WatcherStats Stats() const {
    const std::lock_guard lock(mutex_);
    Backlog backlog = drop_->backlog();
    for (const auto& [folder, claimed] : claims_) backlog.Add(claimed);
    return {backlog.files, backlog.bytes, backlog.oldest_since,
            paused_.empty() ? drop_->trouble() : paused_, loader_.totals()};
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto kRetryInterval = 5s;

  std::shared_ptr<const IngestSettings> Wanted() const {
    const std::lock_guard lock(mutex_);
    return wanted_;
  }

  void ApplySettings() {
    const auto wanted = Wanted();
    if (wanted == settings_) return;
    for (const auto& folder : {wanted->directory, wanted->archive, wanted->rejects}) {
      MakeDirectories(folder);
    }
    auto drop = std::make_unique<DropDirectory>(*wanted, loader_.store().settings().path);
    const std::lock_guard lock(mutex_);
    drop_.swap(drop);
    settings_ = wanted;
  }

  void Run() {
    while (!drain_.stop_requested()) {
      try {
        ApplySettings();
        ResumeClaims();
        LoadArrivals();
      } catch (const std::exception& error) {
        if (drain_.stop_requested()) return;
        SetPaused(error.what());
        loader_.ReleaseMemory();
        SleepFor(1s, drain_.get_token());
      }
    }
  }

  void SetPaused(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    // The reason may hold figures that change from one try to the next.
    if (!reason.empty() && (paused_.empty() || Clock::now() - pause_logged_ > 1min)) {
      Log(LogLevel::kError, "files have to wait: {}", Printable(reason));
      pause_logged_ = Clock::now();
    }
    if (reason.empty() && !paused_.empty()) Log(LogLevel::kInfo, "files are loaded again");
    paused_ = reason;
  }

  // Carries on with claims that a dead server, or an earlier round, has left.
  void ResumeClaims() {
    for (const auto& folder : drop_->TakeClaims()) retry_at_.try_emplace(folder);
    for (const auto& [folder, time] : std::map(retry_at_)) {
      if (Clock::now() < time || drain_.stop_requested()) continue;
      retry_at_[folder] = Clock::now() + kRetryInterval;
      if (auto claim = Claim::TakeOver(folder)) {
        Load(*claim, true);
      } else {
        ForgetClaim(folder);
      }
    }
  }

  void LoadArrivals() {
    const auto arrivals = drop_->WaitForArrivals(Loader::kRoundFiles, 250ms, drain_.get_token());
    // A file that is dropped after a reload is read by the new layouts.
    if (Wanted() != settings_) return;
    std::optional<Claim> claim = ClaimRound(arrivals);
    if (claim) {
      Load(*claim, false);
      return;
    }
    if (arrivals.empty() && retry_at_.empty() && drop_->backlog().files == 0) SetPaused("");
    if (Clock::now() - last_round_.load() > 10s) loader_.ReleaseMemory();
  }

  std::optional<Claim> ClaimRound(const std::vector<Arrival>& arrivals) {
    const StorageSettings& storage = loader_.store().settings();
    std::optional<Claim> claim;
    WriterProbe probe;
    uint64_t bytes = 0;
    for (const Arrival& arrival : arrivals) {
      const uint64_t size = EstimateContentBytes(arrival.name, arrival.stamp.bytes);
      if (claim && bytes + size > loader_.round_bytes()) break;
      if (!IsFinished(arrival, probe)) continue;
      if (!claim) {
        RequireFreeSpace(storage.path, storage.reserve_bytes);
        claim = Claim::Create(settings_->directory, storage.time_zone);
      }
      if (Take(*claim, arrival)) bytes += size;
    }
    return claim;
  }

  bool IsFinished(const Arrival& arrival, WriterProbe& probe) {
    const std::filesystem::path path = settings_->directory / arrival.name;
    const Writers writers = probe.Probe(path);
    const bool finished =
        writers == Writers::kNone || (writers == Writers::kUnknown && arrival.presumed_finished);
    if (finished && FileStamp::Of(path) == arrival.stamp) return true;
    drop_->Postpone(arrival.name, 500ms);
    return false;
  }

  bool Take(Claim& claim, const Arrival& arrival) {
    try {
      const bool taken = claim.Take(arrival.name);
      drop_->Forget(arrival);
      for (const std::string& marker : drop_->SpentMarkers(arrival.name)) claim.Take(marker);
      return taken;
    } catch (const Error& error) {
      Log(LogLevel::kError, "{}", Printable(error.what()));
      drop_->Postpone(arrival.name, error.kind() == ErrorKind::kUnavailable ? 1s : 30s);
      return false;
    }
  }

  // After a failure that will pass, the claim is tried again before any new file, which keeps the
  // order. After any other, it must not hold up the files behind it.
  void Load(Claim& claim, bool inherited) {
    try {
      CountClaim(claim);
      LoadClaim(loader_, *settings_, claim, inherited, {.stop = abort_.get_token()});
    } catch (const std::exception& error) {
      const auto* known = dynamic_cast<const Error*>(&error);
      const bool passing = known != nullptr && known->kind() == ErrorKind::kUnavailable;
      retry_at_[claim.folder()] = Clock::now() + (passing ? 0s : kRetryInterval);
      throw;
    }
    last_round_ = Clock::now();
    SetPaused("");
    if (claim.RemoveIfEmpty()) return ForgetClaim(claim.folder());
    CountClaim(claim);
    retry_at_[claim.folder()] = Clock::now() + 500ms;
  }

  void CountClaim(const Claim& claim) {
    Backlog backlog;
    for (const std::string& name : claim.Names()) {
      backlog.Add({1, FileStamp::Of(claim.folder() / name).value_or(FileStamp()).bytes, UnixNow()});
    }
    const std::lock_guard lock(mutex_);
    Backlog& counted = claims_[claim.folder()];
    if (counted.files > 0) backlog.oldest_since = counted.oldest_since;
    counted = backlog;
  }

  void ForgetClaim(const std::filesystem::path& folder) {
    retry_at_.erase(folder);
    const std::lock_guard lock(mutex_);
    claims_.erase(folder);
  }

  void KeepArchive(const std::stop_token& stop) {
    LowerThreadPriority();
    ArchiveKeeper keeper(loader_.store(), [&] {
      while (Clock::now() - last_round_.load() < 200ms || loader_.busy()) {
        if (!SleepFor(200ms, stop)) break;
      }
      Progress{stop}.ThrowIfStopped();
    });
    const auto interval = [this] {
      return std::clamp<std::chrono::milliseconds>(Wanted()->compress_after, 200ms, 1min);
    };
    for (auto pause = std::min(interval(), 1000ms); SleepFor(pause, stop); pause = interval()) {
      try {
        keeper.Sweep(*Wanted());
      } catch (const std::exception& error) {
        if (!stop.stop_requested())
          Log(LogLevel::kWarning, "archive upkeep: {}", Printable(error.what()));
      }
    }
  }

  Loader& loader_;
  // Only the loop's thread changes these two, under the lock, and it reads them without.
  std::shared_ptr<const IngestSettings> settings_;
  std::unique_ptr<DropDirectory> drop_;
  std::map<std::filesystem::path, Clock::time_point> retry_at_;
  std::atomic<Clock::time_point> last_round_ = Clock::now();

  mutable std::mutex mutex_;
  std::shared_ptr<const IngestSettings> wanted_;
  std::map<std::filesystem::path, Backlog> claims_;
  std::string paused_;
  Clock::time_point pause_logged_;

  std::stop_source drain_;
  std::stop_source abort_;
  std::future<void> ended_;
  std::jthread keeper_;
};

Watcher::Watcher(Loader& loader, IngestSettings settings)
    : loop_(std::make_unique<Loop>(loader, std::move(settings))) {}

Watcher::~Watcher() = default;

void Watcher::Reconfigure(IngestSettings settings) { loop_->Reconfigure(std::move(settings)); }

WatcherStats Watcher::Stats() const { return loop_->Stats(); }

}  // namespace cdrstore
