#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "protocol/messages.h"
#include "service/caller.h"

namespace cdrstore {

class AuditLog;
class Service;

// One act of reading records, in the audit trail. Reading does this by itself; any other way to
// records must:
//
//   Audited audited(service, Caller::Owner(invocation.user), "export", {.from = ..., .to = ...});
//   audited.Begin();  // Before the first record goes out.
//   ... audited.Count(records) ...
//   audited.Finish();
//
// Begin and Finish throw kUnavailable if the trail cannot be written: then serve nothing more.
class Audited {
 public:
  // Writes nothing yet. `action` is a literal such as "export", and a subscriber is normalised.
  Audited(Service& service, Caller caller, std::string_view action, Request request);
  // Records an act that did not end as "abandoned", with its count so far.
  ~Audited();
  Audited(const Audited&) = delete;
  Audited& operator=(const Audited&) = delete;

  // Does nothing the second time. An answer that is held back until Finish does not need it.
  void Begin();
  void Count(uint64_t records) { records_ += records; }
  void Finish();
  // Records a refusal or failure under its protocol code, if the trail can be written.
  void Fail(const std::exception& error) noexcept;

  const Caller& caller() const { return caller_; }
  const Request& request() const { return request_; }

 private:
  void Write(std::string_view outcome, std::string_view reason = {});
  void WriteEnd(std::string_view outcome, std::string_view reason) noexcept;

  AuditLog& log_;
  Caller caller_;
  std::string_view action_;
  Request request_;
  uint64_t id_ = 0;
  uint64_t records_ = 0;
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace cdrstore
