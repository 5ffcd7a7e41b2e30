#include "storage/rocksdb/packer.h"

#include <algorithm>
#include <utility>

#include "storage/rocksdb/fold.h"

namespace cdrstore {

using namespace std::chrono_literals;

void Packer::LoadEnded() {
  last_load_ = Clock::now();
  --open_loads_;
}

Pace Packer::PaceFor(TidyEffort effort) const {
  if (effort == TidyEffort::kComplete) return Pace::kComplete;
  const auto quiet = Clock::now() - last_load_.load();
  if (effort == TidyEffort::kRelief || open_loads_ > 0 || quiet < 50ms) return Pace::kLoading;
  return quiet < 3s ? Pace::kBetween : Pace::kIdle;
}

uint64_t Packer::DeadRows(const Run& run, const LoadTable& loads) {
  if (std::exchange(dead_rows_as_of_, loads.change_number()) != loads.change_number()) {
    dead_rows_.clear();
  }
  const auto [dead, is_new] = dead_rows_.try_emplace(run.info.id, 0);
  if (is_new) {
    for (const auto& [load, rows] : run.info.rows_by_load) {
      if (!loads.IsVisible(load)) dead->second += rows;
    }
  }
  return dead->second;
}

Packer::Job Packer::Plan(const Runs& month, const LoadTable& loads, TidyEffort effort) {
  Job useless{.discard = true};
  Runs free;
  for (const auto& run : month) {
    if (busy_runs_.contains(run->info.id) || run->info.change_number > loads.change_number()) {
      continue;
    }
    if (run->info.month < loads.earliest_kept() || DeadRows(*run, loads) == run->info.rows) {
      useless.runs.push_back(run);
    } else if (!run->damaged || effort == TidyEffort::kComplete) {
      free.push_back(run);
    }
  }
  if (!useless.runs.empty()) return useless;

  std::ranges::sort(free, {}, [](const auto& run) { return run->info.rows; });
  std::vector<RunShape> shapes;
  shapes.reserve(free.size());
  for (const auto& run : free) {
    shapes.push_back({run->info.rows, DeadRows(*run, loads), run->info.packed});
  }
  free.resize(CountRunsToFold(shapes, PaceFor(effort)));
  return {std::move(free)};
}

bool Packer::Step(const LoadTable& loads, TidyEffort effort, const Progress& progress) {
  if (effort != TidyEffort::kRelief) catalog_.Sweep();
  std::unique_lock lock(mutex_);
  Job job;
  bool wait_for_others = false;
  {
    const std::shared_ptr<const RunsByMonth> months = catalog_.runs();
    for (const auto& [month, runs] : *months) {
      if (effort == TidyEffort::kRelief && runs.size() < kMostRuns) continue;
      // The month with the most runs to fold has the slowest queries.
      Job planned = Plan(runs, loads, effort);
      if (planned.runs.size() > job.runs.size()) job = std::move(planned);
      wait_for_others |= std::ranges::any_of(
          runs, [&](const auto& run) { return busy_runs_.contains(run->info.id); });
    }
  }
  if (job.runs.empty()) {
    if (!wait_for_others || effort == TidyEffort::kBackground) return false;
    job_ended_.wait_for(lock, 100ms);
    return true;
  }
  for (const auto& run : job.runs) busy_runs_.insert(run->info.id);
  lock.unlock();
  Perform(std::move(job), loads, progress);
  return true;
}

void Packer::Perform(Job job, const LoadTable& loads, const Progress& progress) {
  std::vector<uint64_t> ids;
  ids.reserve(job.runs.size());
  for (const auto& run : job.runs) ids.push_back(run->info.id);
  const auto release = [&] {
    const std::lock_guard lock(mutex_);
    for (const uint64_t id : ids) busy_runs_.erase(id);
    job_ended_.notify_all();
  };
  try {
    if (job.discard) {
      catalog_.Replace(job.runs, {});
    } else {
      Fold(catalog_, settings_, job.runs, loads, progress);
    }
    job.runs.clear();
    catalog_.Sweep();
  } catch (...) {
    release();
    throw;
  }
  release();
}

}  // namespace cdrstore
