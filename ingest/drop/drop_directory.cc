#include "ingest/drop/drop_directory.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "ingest/folders.h"

namespace cdrstore {
namespace {

using namespace std::chrono_literals;

// Lets files that come together share a commit, and a writer reopen a file that it just created.
constexpr auto kQuietMoment = 40ms;
// A file that was closed in the middle of a line may be opened again for its next piece.
constexpr auto kPauseBetweenPieces = 1s;
// A change that no close follows, such as truncate(2), must not hold a file for ever.
constexpr auto kLongestSilentWriter = 1h;
constexpr uint32_t kWatchedEvents = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO |
                                    IN_MOVED_FROM | IN_DELETE | IN_EXCL_UNLINK | IN_ONLYDIR;

std::string WithoutExtension(const std::string& name) {
  return std::filesystem::path(name).replace_extension();
}

bool EndsMidLine(const std::filesystem::path& path, uint64_t bytes) {
  const File file =
      File::Adopt(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC), path);
  char last = '\n';
  return bytes > 0 && ::pread(file.descriptor(), &last, 1, static_cast<off_t>(bytes - 1)) == 1 &&
         last != '\n';
}

}  // namespace

void Backlog::Add(const Backlog& other) {
  if (other.files == 0) return;
  oldest_since = files == 0 ? other.oldest_since : std::min(oldest_since, other.oldest_since);
  files += other.files;
  bytes += other.bytes;
}

DropDirectory::DropDirectory(IngestSettings settings, std::filesystem::path store)
    : settings_(std::move(settings)), store_(std::move(store)) {
  if (settings_.events) {
    inotify_ = File::Adopt(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify");
    if (!inotify_.is_open()) Log(LogLevel::kWarning, "no inotify: only rescans will find files");
  }
  Rescan();
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void DropDirectory::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    constexpr int kPollMilliseconds = 50;
    pollfd events{inotify_.descriptor(), POLLIN, 0};
    if (::poll(&events, 1, kPollMilliseconds) > 0) ReadEvents();
    if (Clock::now() >= next_scan_) Rescan();
  }
}

void DropDirectory::Rescan() {
  const Clock::time_point started = Clock::now();
  ++scans_;
  const bool readable = ::access(settings_.directory.c_str(), R_OK | W_OK | X_OK) == 0;
  std::string trouble =
      readable ? "" : SystemError("cannot use", settings_.directory.native()).what();
  Scan("");
  const std::lock_guard lock(mutex_);
  trouble_ = std::move(trouble);
  std::erase_if(waiting_, [&](const auto& file) { return file.second.scan != scans_; });
  std::erase_if(markers_,
                [&](const auto& name) { return !FileStamp::Of(settings_.directory / name); });
  // However many files there are, scanning takes at most a tenth of the time.
  next_scan_ =
      Clock::now() + std::max<Clock::duration>(settings_.rescan, 9 * (Clock::now() - started));
}

void DropDirectory::Scan(const std::string& folder) {
  const std::filesystem::path path = settings_.directory / folder;
  const auto journal = std::filesystem::path(settings_.archive).concat(".journal");
  for (const auto& own : {settings_.archive, journal, settings_.rejects, store_}) {
    if (!folder.empty() && path == own / "") return;
  }
  if (const int watch = inotify_add_watch(inotify_.descriptor(), path.c_str(), kWatchedEvents);
      watch >= 0) {
    watched_[watch] = folder;
  }
  for (const auto& entry : ListFolder(path)) {
    const std::string name = folder + entry.path().filename().native();
    std::error_code gone;
    const bool link = entry.is_symlink(gone);
    if (name.starts_with(kClaimPrefix) && !link && entry.is_directory(gone)) {
      const std::lock_guard lock(mutex_);
      claims_.insert(entry.path());
    } else if (IsTemporaryName(name)) {
      continue;
    } else if (!link && entry.is_directory(gone)) {
      Scan(name + "/");
    } else if (!link && entry.is_regular_file(gone)) {
      Note(name, 0);
    } else if (reported_.insert(name).second) {
      Log(LogLevel::kWarning, "{} in the drop directory is left alone: it is not a regular file",
          Printable(name));
    }
  }
}

void DropDirectory::ReadEvents() {
  alignas(inotify_event) char buffer[size_t{64} << 10];
  const ssize_t size = ::read(inotify_.descriptor(), buffer, sizeof buffer);
  for (ssize_t at = 0; at < size;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(buffer + at);
    Handle(event);
    at += static_cast<ssize_t>(sizeof event + event.len);
  }
  changed_.notify_all();
  // The kernel folds a writer's many small writes into one event, if given a moment.
  if (static_cast<size_t>(size) < sizeof buffer / 2) std::this_thread::sleep_for(5ms);
}

void DropDirectory::Handle(const inotify_event& event) {
  if ((event.mask & IN_Q_OVERFLOW) != 0) {
    const std::lock_guard lock(mutex_);
    for (auto& [name, file] : waiting_) file.being_written = false;
    next_scan_ = {};
  }
  if ((event.mask & IN_IGNORED) != 0) watched_.erase(event.wd);
  const auto folder = watched_.find(event.wd);
  if (event.len == 0 || folder == watched_.end() || IsTemporaryName(event.name)) return;
  const std::string name = folder->second + event.name;
  const bool left = (event.mask & (IN_MOVED_FROM | IN_DELETE)) != 0;
  std::error_code gone;
  if ((event.mask & IN_ISDIR) != 0) {
    if (!left) Scan(name + "/");
  } else if (left) {
    const std::lock_guard lock(mutex_);
    waiting_.erase(name);
    markers_.erase(name);
  } else if (!std::filesystem::is_symlink(settings_.directory / name, gone)) {
    Note(name, event.mask);
  }
}

void DropDirectory::Note(const std::string& name, uint32_t event_mask) {
  const auto stamp = FileStamp::Of(settings_.directory / name);
  if (!stamp) return;
  const bool may_go_on =
      (event_mask & IN_CLOSE_WRITE) != 0 && EndsMidLine(settings_.directory / name, stamp->bytes);
  const std::lock_guard lock(mutex_);
  if (IsMarkerName(name, settings_.layouts)) {
    markers_.insert(name);
    return;
  }
  const auto [place, is_new] = waiting_.try_emplace(name, Waiting{.since = UnixNow()});
  Waiting& file = place->second;
  file.scan = scans_;
  if (!is_new && event_mask == 0 && file.stamp == *stamp) return;
  file.stamp = *stamp;
  file.changed = Clock::now();
  file.postponed_until = may_go_on ? file.changed + kPauseBetweenPieces : Clock::time_point();
  file.closed = (event_mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0;
  // A new name with content is a hard link, which no close follows.
  const bool opened = (event_mask & IN_CREATE) != 0 && stamp->bytes == 0;
  if (event_mask != 0) file.being_written = opened || (event_mask & IN_MODIFY) != 0;
}

// x.dat.ok or x.ok, for a layout whose suffix is .ok; none if the layout has no suffix.
std::vector<std::string> DropDirectory::MarkersOf(const std::string& name) const {
  const auto& layouts = settings_.layouts;
  const auto waits = [](const Layout& layout) { return !layout.ready_suffix.empty(); };
  if (std::none_of(layouts.begin(), layouts.end(), waits)) return {};
  const Layout* layout = MatchLayout(layouts, name);
  if (layout == nullptr || !waits(*layout)) return {};
  return {name + layout->ready_suffix, WithoutExtension(name) + layout->ready_suffix};
}

std::vector<Arrival> DropDirectory::DueArrivals(size_t count) {
  const Clock::time_point now = Clock::now();
  std::vector<Arrival> due;
  for (const auto& [name, file] : waiting_) {
    const Clock::duration quiet = now - file.changed;
    if (quiet < kQuietMoment || now < file.postponed_until) continue;
    const std::vector<std::string> markers = MarkersOf(name);
    const bool marked = std::any_of(markers.begin(), markers.end(),
                                    [&](const auto& marker) { return markers_.contains(marker); });
    const bool settled = quiet >= (file.being_written ? kLongestSilentWriter : settings_.settle);
    if (markers.empty() ? settled || settings_.events : marked) {
      due.push_back({name, file.stamp, marked || file.closed || settled});
    }
  }
  count = std::min(count, due.size());
  std::partial_sort(due.begin(), due.begin() + count, due.end(), [](auto& left, auto& right) {
    return std::tie(left.stamp.modified_ns, left.name) <
           std::tie(right.stamp.modified_ns, right.name);
  });
  due.resize(count);
  return due;
}

std::vector<Arrival> DropDirectory::WaitForArrivals(size_t count,
                                                    std::chrono::milliseconds patience,
                                                    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const Clock::time_point deadline = Clock::now() + patience;
  while (true) {
    std::vector<Arrival> due = DueArrivals(count);
    if (!due.empty() || stop.stop_requested() || Clock::now() >= deadline) return due;
    changed_.wait_until(lock, stop, deadline, [&] { return !waiting_.empty(); });
    changed_.wait_for(lock, stop, kQuietMoment + 1ms, [] { return false; });
  }
}

void DropDirectory::Postpone(const std::string& name, std::chrono::milliseconds delay) {
  const std::lock_guard lock(mutex_);
  const auto file = waiting_.find(name);
  if (file != waiting_.end()) file->second.postponed_until = Clock::now() + delay;
}

void DropDirectory::Forget(const Arrival& arrival) {
  const std::lock_guard lock(mutex_);
  const auto file = waiting_.find(arrival.name);
  if (file != waiting_.end() && file->second.stamp == arrival.stamp) waiting_.erase(file);
}

std::vector<std::string> DropDirectory::SpentMarkers(const std::string& name) const {
  std::vector<std::string> markers = MarkersOf(name);
  if (markers.empty()) return markers;
  const std::lock_guard lock(mutex_);
  const std::string stem = WithoutExtension(name) + ".";
  const auto sibling = waiting_.lower_bound(stem);
  if (sibling != waiting_.end() && sibling->first.starts_with(stem)) markers.pop_back();
  return markers;
}

std::set<std::filesystem::path> DropDirectory::TakeClaims() {
  const std::lock_guard lock(mutex_);
  return std::exchange(claims_, {});
}

Backlog DropDirectory::backlog() const {
  const std::lock_guard lock(mutex_);
  Backlog backlog;
  for (const auto& [name, file] : waiting_) backlog.Add({1, file.stamp.bytes, file.since});
  return backlog;
}

std::string DropDirectory::trouble() const {
  const std::lock_guard lock(mutex_);
  return trouble_;
}

}  // namespace cdrstore
