#include "protocol/bodies.h"

#include <algorithm>

namespace cdrstore {
namespace {

struct BodyField {
  std::string_view name;
  size_t width;
};

constexpr BodyField kSubscriber{"subscriber", 32};
constexpr BodyField kFrom{"from", 14};
constexpr BodyField kTo{"to", 14};
constexpr BodyField kType{"type", 16};
constexpr BodyField kOrder{"order", 1};
constexpr BodyField kLimit{"limit", 9};
constexpr BodyField kOperator{"operator", 24};
constexpr BodyField kChannel{"channel", 10};
constexpr BodyField kCursor{"cursor", 64};
constexpr BodyField kClientName{"client name", 32};
constexpr BodyField kSecret{"secret", 64};
constexpr BodyField kLines{"lines", 12};
constexpr BodyField kErrorCode{"error code", 4};

[[noreturn]] void Reject(const std::string& message) { throw RequestError("E400", message); }

void AppendText(std::string& body, const BodyField& field, std::string_view text) {
  if (text.size() > field.width) {
    Reject(std::string(field.name) + " is longer than " + std::to_string(field.width) + " bytes");
  }
  body.append(text).append(field.width - text.size(), ' ');
}

// Takes a field off the front of `body`, which may be too short, and drops its padding.
std::string_view Take(std::string_view& body, const BodyField& field) {
  const std::string_view text = body.substr(0, field.width);
  body.remove_prefix(text.size());
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

void RequireShape(const Frame& frame, size_t length) {
  if (frame.body.size() != length) {
    Reject("the length of " + std::string(frame.code) + " is " + std::to_string(length) + ", not " +
           std::to_string(frame.body.size()));
  }
  if (frame.more) Reject("the continuation flag of " + std::string(frame.code) + " is 0, not 1");
}

}  // namespace

void AppendRequest(std::string& out, const Request& request) {
  if (request.column.size() != 2) Reject("a column code has two characters");
  if (request.limit > kMaxLimit) Reject("limit has more than 9 digits");
  std::string body;
  body.reserve(kFrameBytes);
  AppendText(body, kSubscriber, request.subscriber);
  AppendText(body, kFrom, request.from);
  AppendText(body, kTo, request.to);
  AppendText(body, kType, request.type);
  AppendText(body, kOrder, request.newest_first ? "D" : "A");
  AppendDigits(body, request.limit, kLimit.width);
  AppendText(body, kOperator, request.operator_name);
  AppendText(body, kChannel, request.channel);
  AppendText(body, kCursor, request.cursor);
  AppendFrame(out, request.column, request.wanted == Wanted::kTotals ? "SUMM" : "QURY", body);
}

void AppendAuth(std::string& out, const Credentials& credentials) {
  std::string body;
  AppendText(body, kClientName, credentials.name);
  AppendText(body, kSecret, credentials.secret);
  AppendFrame(out, kWholeRecord, "AUTH", body);
}

void AppendPing(std::string& out) { AppendFrame(out, kWholeRecord, "PING", ""); }

void AppendDone(std::string& out, std::string_view column, const Done& done) {
  std::string body;
  body.reserve(kLines.width + kCursor.width);
  AppendDigits(body, done.lines, kLines.width);
  AppendText(body, kCursor, done.cursor);
  AppendFrame(out, column, "DONE", body);
}

void AppendFail(std::string& out, std::string_view column, std::string_view code,
                std::string_view message) {
  size_t length = std::min(message.size(), kFrameBytes - kEnvelopeBytes - kErrorCode.width);
  while (length > 0 && length < message.size() && (message[length] & 0xc0) == 0x80) --length;
  AppendFrame(out, column, "FAIL", std::string(code).append(message.substr(0, length)));
}

void ReadRequest(const Frame& frame, Request& request) {
  std::string_view body = frame.body;
  request.wanted = frame.code == "SUMM" ? Wanted::kTotals : Wanted::kRecords;
  request.column = frame.column;
  request.subscriber = Take(body, kSubscriber);
  request.from = Take(body, kFrom);
  request.to = Take(body, kTo);
  request.type = Take(body, kType);
  const std::string_view order = Take(body, kOrder);
  const std::string_view limit = Take(body, kLimit);
  request.operator_name = Take(body, kOperator);
  request.channel = Take(body, kChannel);
  const std::string_view cursor = Take(body, kCursor);
  RequireShape(frame, 184);
  if (request.wanted == Wanted::kTotals) return;

  if (order != "A" && order != "D") Reject("order must be A or D");
  const auto count = ParseDigits(limit);
  if (!count || limit.size() != kLimit.width) Reject("limit must be 9 digits, zero-padded");
  request.newest_first = order == "D";
  request.limit = static_cast<uint32_t>(*count);
  request.cursor = cursor;
}

Credentials ReadAuth(const Frame& frame) {
  RequireShape(frame, kClientName.width + kSecret.width);
  std::string_view body = frame.body;
  return {Take(body, kClientName), Take(body, kSecret)};
}

void ReadPing(const Frame& frame) { RequireShape(frame, 0); }

Done ReadDone(const Frame& frame) {
  RequireShape(frame, kLines.width + kCursor.width);
  std::string_view body = frame.body;
  const auto lines = ParseDigits(Take(body, kLines));
  if (!lines) Reject("the count of DONE is not a number");
  return {*lines, std::string(Take(body, kCursor))};
}

RequestError ReadFail(const Frame& frame) {
  std::string_view body = frame.body;
  const std::string_view code = Take(body, kErrorCode);
  return {code, std::string(body)};
}

}  // namespace cdrstore
