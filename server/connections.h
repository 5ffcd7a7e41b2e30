#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>

#include "config/serving_settings.h"

namespace cdrstore {

// The open connections, their deadlines, and their share of bounded things. Thread-safe.
//
// No request sets a timer. A connection notes what it waits for and since when, and a periodic
// sweep shuts down the socket of one that is overdue, which ends its wait.
class Connections {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Wait { kNothing, kRequest, kRestOfFrame, kReader, kFarewell };
  enum class Stage { kServing, kDraining, kClosing };

  // One connection's place. It must go before its descriptor is closed.
  class Entry {
   public:
    // A guest is only there to be refused: it gets little time, and is not counted as open.
    Entry(Connections& all, int descriptor, bool guest);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    void BeginWait(Wait wait, Clock::time_point since, bool proven);
    // False if the wait was ended for it: it must then read no more.
    bool EndWait();
    // Whether it must send no more either.
    bool is_cut() const { return cut_; }

    // Declares the unsent bytes that it holds, at each stall and with 0 at the end. Past the bound
    // on all of them, the connections that have gone longest without reading are cut.
    void Hold(size_t bytes);
    // Whether its reply may keep a scan open between portions, and the end of that.
    bool KeepScan();
    void ReleaseScan();

   private:
    friend class Connections;
    void Cut();

    Connections& all_;
    const int descriptor_;
    const bool guest_;
    const Clock::time_point opened_at_ = Clock::now();
    std::list<Entry*>::iterator place_;
    std::list<Entry*>::iterator stalled_place_;
    std::atomic<size_t> held_bytes_ = 0;
    bool keeps_scan_ = false;
    std::atomic<bool> cut_ = false;

    std::mutex mutex_;
    Wait wait_ = Wait::kNothing;
    Clock::time_point since_;
    bool proven_ = false;
    bool interrupted_ = false;
  };

  size_t open() const { return open_; }
  size_t guests() const { return guests_; }
  Stage stage() const { return stage_; }
  void set_stage(Stage stage) { stage_ = stage; }

  // Makes the next sweep close connections that have long been open without being served.
  void AskForRoom() { needs_room_ = true; }
  void Sweep(const ServingSettings& settings);
  size_t StalledCount() const;

 private:
  void Unstall(Entry& entry);

  mutable std::mutex mutex_;
  std::list<Entry*> entries_;
  std::list<Entry*> stalled_;  // The longest stalled first.
  size_t held_bytes_ = 0;
  std::atomic<size_t> open_ = 0;
  std::atomic<size_t> guests_ = 0;
  std::atomic<size_t> kept_scans_ = 0;
  std::atomic<bool> needs_room_ = false;
  std::atomic<Stage> stage_ = Stage::kServing;
};

}  // namespace cdrstore
