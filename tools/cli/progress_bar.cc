#include "tools/cli/progress_bar.h"

#include <algorithm>

namespace cdrstore {

ProgressBar::ProgressBar(Invocation& invocation, std::string label)
    : output_(invocation.err), label_(std::move(label)), progress_{invocation.stop} {
  if (!output_.is_terminal()) return;
  progress_.on_progress = [this](uint64_t done, uint64_t total) { Draw(done, total); };
}

ProgressBar::~ProgressBar() {
  try {
    if (drawn_ != started_) output_.Write("\r\x1b[K");
  } catch (const Error&) {
    return;  // The terminal is gone, and the bar with it.
  }
}

void ProgressBar::Draw(uint64_t done, uint64_t total) {
  using namespace std::chrono_literals;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!lock || now - drawn_ < 100ms || total == 0) return;
  drawn_ = now;

  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  const double seconds = std::chrono::duration<double>(now - started_).count();
  const auto left = static_cast<uint64_t>(share > 0 ? seconds / share - seconds : 0);
  const std::string figures =
      fmt::format("{:3.0f}%  {}:{:02} left", 100 * share, left / 60, left % 60);
  const size_t taken = label_.size() + figures.size() + 5;
  const size_t width = std::min<size_t>(40, std::max(output_.Columns(), taken) - taken);
  const auto filled = static_cast<size_t>(share * static_cast<double>(width));
  output_.Print("\r{} [{}{}] {}\x1b[K", label_, std::string(filled, '='),
                std::string(width - filled, ' '), figures);
}

}  // namespace cdrstore
