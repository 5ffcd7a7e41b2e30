#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/messages.h"
#include "record/row.h"
#include "service/caller.h"
#include "service/views.h"

namespace cdrstore {

class Service;

// One request for a subscriber's records or totals, whichever way it came in: checked, authorised,
// audited, and answered from one snapshot. For one thread at a time.
//
// Every call may block on the store, and throws an Error that is already in the audit trail and
// whose message is fit for the caller. ErrorCode() in protocol/error_codes.h gives its code.
class Reading {
 public:
  // Takes a record as the column code shows it, or a line of totals (see ParseTotalsLine), without
  // a line end and valid during the call.
  using Visitor = std::function<void(std::string_view line)>;

  Reading(Service& service, const Caller& caller, Request request);
  ~Reading();

  // For a request that was refused before it got this far.
  static void AuditRefusal(Service& service, const Caller& caller, const Request& request,
                           const std::exception& error);

  // The whole answer, or page. The request is in the audit trail before the first line comes.
  Done ReadAll(const Visitor& visit);

  // The next portion: lines up to about `bytes`, or a bounded amount of work. True once the answer
  // is complete. The caller must hold the lines back until this returns, and drop them if it
  // throws; in exchange, an answer of one portion costs one write to the audit trail.
  bool ReadPortion(size_t bytes, const Visitor& hold);
  // Frees the open scan between portions. The next one goes on in the same snapshot.
  void Shrink();
  // Once the answer is complete.
  const Done& done() const;

  // About the record being visited, and only during the visit: the fields that its line shows,
  std::vector<NamedField> Fields();
  // and the loads that brought it.
  std::span<const LoadId> loads() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cdrstore
