#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "base/progress.h"
#include "tools/cli/command.h"

namespace cdrstore {

// Draws a bar on standard error if that is a terminal, and erases it when destroyed.
class ProgressBar {
 public:
  ProgressBar(Invocation& invocation, std::string label);
  ~ProgressBar();

  // Also carries the command's stop token.
  const Progress& progress() const { return progress_; }

 private:
  void Draw(uint64_t done, uint64_t total);

  Output& output_;
  std::string label_;
  Progress progress_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point drawn_ = started_;
};

}  // namespace cdrstore
