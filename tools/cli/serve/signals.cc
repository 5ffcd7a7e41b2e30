#include "tools/cli/serve/signals.h"

#include <pthread.h>

#include <csignal>
#include <utility>

namespace cdrstore {

ServerSignals::ServerSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread([this, signals](const std::stop_token& ending) {
    const std::stop_callback wake(ending, [self = pthread_self()] { pthread_kill(self, SIGHUP); });
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !ending.stop_requested();) {
      if (signal != SIGHUP) stop_.request_stop();
      const std::lock_guard lock(mutex_);
      hung_up_ = true;
      changed_.notify_all();
    }
  });
}

bool ServerSignals::WaitForHangUp() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return std::exchange(hung_up_, false); });
  return !stop_.stop_requested();
}

}  // namespace cdrstore
