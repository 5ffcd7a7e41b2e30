#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "base/file.h"
#include "config/ingest_settings.h"
#include "ingest/load_source.h"

struct inotify_event;

namespace cdrstore {

// A file that has been left alone for a moment.
struct Arrival {
  std::string name;
  FileStamp stamp;
  // Whether to take it even if nobody can tell that no writer holds it: it was seen being closed or
  // moved in, has its marker, or has settled.
  bool presumed_finished = false;
};

struct Backlog {
  uint64_t files = 0;
  uint64_t bytes = 0;
  int64_t oldest_since = 0;  // Unix seconds.

  void Add(const Backlog& other);
};

// Keeps track of the files in the drop directory, on a thread of its own. Rescans are the truth,
// and inotify makes them timely. Thread-safe.
class DropDirectory {
 public:
  // `store` is not looked into, should it lie within the directory.
  DropDirectory(IngestSettings settings, std::filesystem::path store);

  // The oldest files that are due, at most `count`, after waiting up to `patience` for any. They
  // are offered again until they are postponed or forgotten.
  std::vector<Arrival> WaitForArrivals(size_t count, std::chrono::milliseconds patience,
                                       const std::stop_token& stop);
  void Postpone(const std::string& name, std::chrono::milliseconds delay);
  void Forget(const Arrival& arrival);
  // The markers of a forgotten file that no waiting file needs.
  std::vector<std::string> SpentMarkers(const std::string& name) const;

  // The claim folders that scans have seen since the last call.
  std::set<std::filesystem::path> TakeClaims();
  Backlog backlog() const;
  // Why the directory cannot be read; empty if it can.
  std::string trouble() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiting {
    FileStamp stamp;
    int64_t since = 0;
    Clock::time_point changed;
    Clock::time_point postponed_until;
    uint64_t scan = 0;  // The last that saw it.
    bool closed = false;
    bool being_written = false;
  };

  void Run(const std::stop_token& stop);
  void Rescan();
  void Scan(const std::string& folder);
  void ReadEvents();
  void Handle(const inotify_event& event);
  void Note(const std::string& name, uint32_t event_mask);
  std::vector<Arrival> DueArrivals(size_t count);
  std::vector<std::string> MarkersOf(const std::string& name) const;

  const IngestSettings settings_;
  const std::filesystem::path store_;
  File inotify_;
  std::map<int, std::string> watched_;  // Folder names, empty or with a final slash.
  std::set<std::string> reported_;      // What was logged as being no file.
  Clock::time_point next_scan_;
  uint64_t scans_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Waiting> waiting_;
  std::set<std::string> markers_;
  std::set<std::filesystem::path> claims_;
  std::string trouble_;
  std::jthread thread_;
};

}  // namespace cdrstore
