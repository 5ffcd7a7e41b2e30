#include "service/audit.h"

#include <algorithm>
#include <charconv>

#include "base/utf8.h"
#include "protocol/error_codes.h"
#include "service/audit_log.h"
#include "service/service.h"

namespace cdrstore {
namespace {

// A blank is left out.
void AppendMember(std::string& line, std::string_view key, std::string_view value) {
  if (value.empty()) return;
  line.append(",\"").append(key).append("\":");
  const bool ascii = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  AppendJsonString(line, ascii ? value : Legible(value));
}

void AppendNumber(std::string& line, uint64_t value, int base) {
  std::array<char, 20> digits{};
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr);
}

}  // namespace

Audited::Audited(Service& service, Caller caller, std::string_view action, Request request)
    : log_(service.audit_log()),
      caller_(std::move(caller)),
      action_(action),
      request_(std::move(request)),
      id_(log_.NewId()) {}

Audited::~Audited() { WriteEnd("abandoned", {}); }

void Audited::Begin() {
  if (!begun_) Write("started");
  begun_ = true;
}

void Audited::Finish() {
  Write("ok");
  ended_ = true;
}

void Audited::Fail(const std::exception& error) noexcept {
  WriteEnd(ErrorCode(error), error.what());
}

void Audited::WriteEnd(std::string_view outcome, std::string_view reason) noexcept {
  if (std::exchange(ended_, true)) return;
  try {
    if (outcome.starts_with("E4") && !begun_ && records_ == 0 && log_.settings().enabled) {
      std::string group;
      AppendMember(group, "client", caller_.client);
      AppendMember(group, "address", caller_.address);
      AppendMember(group, "outcome", outcome);
      if (!log_.MayListRefusal(group)) return;
    }
    Write(outcome, reason);
  } catch (const std::exception&) {
    // Nothing more is served either way, and the trail has logged its failure.
  }
}

void Audited::Write(std::string_view outcome, std::string_view reason) {
  if (!log_.settings().enabled) return;
  thread_local std::string line;
  line = R"("id":")";
  AppendNumber(line, id_, 16);
  line += '"';
  AppendMember(line, "action", action_);
  AppendMember(line, "via", caller_.via);
  AppendMember(line, "client", caller_.client);
  AppendMember(line, "user", caller_.user);
  AppendMember(line, "address", caller_.address);
  AppendMember(line, "operator", request_.operator_name);
  AppendMember(line, "channel", request_.channel);
  AppendMember(line, "subscriber", request_.subscriber);
  AppendMember(line, "from", request_.from);
  AppendMember(line, "to", request_.to);
  AppendMember(line, "type", request_.type);
  AppendMember(line, "column", request_.column);
  AppendMember(line, "outcome", outcome);
  AppendMember(line, "reason", reason);
  line += R"(,"records":)";
  AppendNumber(line, records_, 10);
  log_.Append(line);
}

}  // namespace cdrstore
