#include "server/connections.h"

#include <sys/socket.h>

namespace cdrstore {
namespace {

constexpr size_t kMaxHeldBytes = size_t{64} << 20;
// What the kernel holds for a stalled reply counts a little too.
constexpr size_t kStallOverheadBytes = size_t{16} << 10;
// Further replies seek to their place again for each portion, which is slower but never waits.
constexpr size_t kMaxKeptScans = 64;
constexpr std::chrono::milliseconds kFarewellTimeout(2000);

std::chrono::milliseconds TimeoutOf(Connections::Wait wait, const ServingSettings& settings) {
  switch (wait) {
    case Connections::Wait::kRequest:
      return settings.idle_timeout;
    case Connections::Wait::kRestOfFrame:
      return settings.frame_timeout;
    case Connections::Wait::kReader:
      return settings.send_timeout;
    default:
      return kFarewellTimeout;
  }
}

}  // namespace

Connections::Entry::Entry(Connections& all, int descriptor, bool guest)
    : all_(all), descriptor_(descriptor), guest_(guest) {
  const std::lock_guard lock(all_.mutex_);
  place_ = all_.entries_.insert(all_.entries_.end(), this);
  ++(guest_ ? all_.guests_ : all_.open_);
}

Connections::Entry::~Entry() {
  ReleaseScan();
  const std::lock_guard lock(all_.mutex_);
  all_.Unstall(*this);
  all_.entries_.erase(place_);
  --(guest_ ? all_.guests_ : all_.open_);
}

void Connections::Entry::BeginWait(Wait wait, Clock::time_point since, bool proven) {
  const std::lock_guard lock(mutex_);
  wait_ = wait;
  since_ = since;
  proven_ = proven;
}

bool Connections::Entry::EndWait() {
  const std::lock_guard lock(mutex_);
  wait_ = Wait::kNothing;
  return !interrupted_ && !cut_;
}

void Connections::Entry::Hold(size_t bytes) {
  if (bytes == 0 && held_bytes_ == 0) return;
  const std::lock_guard lock(all_.mutex_);
  all_.Unstall(*this);
  if (bytes == 0) return;
  held_bytes_ = bytes + kStallOverheadBytes;
  all_.held_bytes_ += held_bytes_;
  stalled_place_ = all_.stalled_.insert(all_.stalled_.end(), this);
  while (all_.held_bytes_ > kMaxHeldBytes) {
    all_.stalled_.front()->Cut();
    all_.Unstall(*all_.stalled_.front());
  }
}

bool Connections::Entry::KeepScan() {
  if (!keeps_scan_) {
    keeps_scan_ = ++all_.kept_scans_ <= kMaxKeptScans;
    if (!keeps_scan_) --all_.kept_scans_;
  }
  return keeps_scan_;
}

void Connections::Entry::ReleaseScan() {
  if (std::exchange(keeps_scan_, false)) --all_.kept_scans_;
}

void Connections::Entry::Cut() {
  if (cut_.exchange(true)) return;
  // Closing then resets the connection, and the kernel drops what it still had to send.
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  ::shutdown(descriptor_, SHUT_RDWR);
}

void Connections::Unstall(Entry& entry) {
  if (entry.held_bytes_ == 0) return;
  held_bytes_ -= entry.held_bytes_.exchange(0);
  stalled_.erase(entry.stalled_place_);
}

void Connections::Sweep(const ServingSettings& settings) {
  const auto now = Clock::now();
  const bool needs_room = needs_room_.exchange(false);
  const std::lock_guard lock(mutex_);
  for (Entry* entry : entries_) {
    const std::lock_guard entry_lock(entry->mutex_);
    if (stage_ == Stage::kClosing) entry->Cut();
    if (entry->wait_ == Wait::kNothing) continue;
    const bool overdue = entry->guest_ ? now - entry->opened_at_ > kFarewellTimeout
                                       : now - entry->since_ > TimeoutOf(entry->wait_, settings);
    const bool in_the_way =
        needs_room && !entry->proven_ && now - entry->opened_at_ > settings.frame_timeout;
    if (entry->wait_ == Wait::kReader) {
      if (overdue || in_the_way) entry->Cut();
    } else if (overdue || in_the_way || stage_ != Stage::kServing) {
      entry->interrupted_ = true;
      ::shutdown(entry->descriptor_, SHUT_RD);
    }
  }
}

size_t Connections::StalledCount() const {
  const std::lock_guard lock(mutex_);
  return stalled_.size();
}

}  // namespace cdrstore
