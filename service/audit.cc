#include "service/audit.h"

#include <algorithm>
#include <charconv>

#include "base/utf8.h"
#include "protocol/error_codes.h"
#include "service/audit_log.h"
#include "service/service.h"

namespace cdrstore {
namespace {

void AppendMember(std::string& line, std::string_view key, std::string_view value) {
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
    Write(outcome, reason);
  } catch (const std::exception&) {
    // Nothing more is served either way, and the trail has logged its failure.
  }
}

void Audited::Write(std::string_view outcome, std::string_view reason) {
  if (!log_.settings().enabled) return;
  thread_local std::string line;
  const auto add_if_set = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) AppendMember(line, key, value);
  };
  line = R"("id":")";
  AppendNumber(line, id_, 16);
  line += '"';
  AppendMember(line, "action", action_);
  AppendMember(line, "via", caller_.via);
  add_if_set("client", caller_.client);
  add_if_set("user", caller_.user);
  add_if_set("address", caller_.address);
  add_if_set("operator", request_.operator_name);
  add_if_set("channel", request_.channel);
  add_if_set("subscriber", request_.subscriber);
  add_if_set("from", request_.from);
  add_if_set("to", request_.to);
  add_if_set("type", request_.type);
  add_if_set("column", request_.column);
  AppendMember(line, "outcome", outcome);
  add_if_set("reason", reason);
  line += R"(,"records":)";
  AppendNumber(line, records_, 10);
  log_.Append(line);
}

}  // namespace cdrstore
