#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "base/file.h"
#include "tools/cli/command.h"

namespace cdrstore {

// Runs the commands that other processes send to the store's Unix socket, each on a thread.
class CommandHost {
 public:
  enum class AtExit { kLetGuestsFinish, kStopGuests };

  CommandHost(Service& service, AtExit at_exit);
  ~CommandHost();

 private:
  struct Guest;

  void Watch();
  void Admit();
  void Wake() const;

  Service& service_;
  const AtExit at_exit_;
  File listener_;
  File wakeup_;
  std::atomic<bool> closing_ = false;
  std::list<Guest> guests_;  // Only the watching thread touches it.
  std::thread watcher_;
};

}  // namespace cdrstore
