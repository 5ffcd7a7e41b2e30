#pragma once

#include <map>
#include <string>

#include "tools/cli/intake/intake.h"

namespace cdrstore {

// What `load`, `replace` and `retry` print: on standard error whatever deserves a look, and the
// totals; with --json, the entries on standard output.
class LoadReport {
 public:
  explicit LoadReport(Invocation& invocation);

  void Add(const Change& change);
  ExitCode Finish();
  size_t files() const { return files_; }

 private:
  void Remark(const LedgerEntry& entry, std::string_view text);

  Invocation& invocation_;
  TimeParser clock_;
  JsonList json_;
  std::string remarks_;  // Held back until the progress bar is gone.
  size_t files_ = 0;
  std::map<LoadState, size_t> by_state_;
  LedgerEntry sum_;  // With the id and state of the last.
};

}  // namespace cdrstore
