#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stop_token>

namespace cdrstore {

// The cores that this process may run on.
size_t CoreCount();

// Calls `work(0)` to `work(count - 1)` on up to `threads` new threads that give way to queries.
// After a failure no further call starts, and the first exception is rethrown.
void RunInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work);

// Makes the calling thread give way to queries for the rest of its life.
void LowerThreadPriority();

// Returns false if a stop was requested before `duration` passed.
bool SleepFor(std::chrono::milliseconds duration, const std::stop_token& stop);

}  // namespace cdrstore
