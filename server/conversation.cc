#include "server/conversation.h"

#include <atomic>
#include <cstring>

#include "base/log.h"
#include "base/utf8.h"
#include "protocol/bodies.h"
#include "protocol/error_codes.h"
#include "server/counters.h"
#include "service/access.h"
#include "service/service.h"

namespace cdrstore {
namespace {

// Holds nearly every subscriber's month, which then takes one audit line and one write.
constexpr size_t kPortionBytes = 128 * 1024;
constexpr int kMaxFailedAuths = 3;

void LogStoreFailure(const std::exception& error) {
  static std::atomic<int64_t> last_second = 0;
  if (const int64_t now = UnixNow(); last_second.exchange(now) != now) {
    Log(LogLevel::kError, "a query failed: {}", error.what());
  }
}

}  // namespace

Conversation::Conversation(Service& service, ReplyCounters& counters, std::string address,
                           bool stranger)
    : service_(service),
      counters_(counters),
      caller_(Caller::Remote("protocol", std::move(address))),
      stranger_(stranger) {}

Conversation::Need Conversation::need() const {
  if (reading_) return Need::kLongStep;
  if (last_word_) return Need::kQuickStep;
  if (closed_) return Need::kClose;
  if (end_ - begin_ < kFrameBytes) return Need::kInput;
  const std::string_view code = NextFrame().substr(2, 4);
  return code == "QURY" || code == "SUMM" || code == "AUTH" ? Need::kNewStep : Need::kQuickStep;
}

std::span<char> Conversation::InputSpace() {
  std::memmove(input_.data(), input_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  return std::span(input_).subspan(end_);
}

void Conversation::Received(size_t bytes) {
  end_ += bytes;
  received_at_ = Clock::now();
}

void Conversation::EndInput() {
  closed_ = true;
  if (!has_unfinished_frame()) return;
  column_ = end_ - begin_ >= 2 ? std::string_view(&input_[begin_], 2) : kWholeRecord;
  Dismiss("E413", fmt::format("a frame was left unfinished at {} of its {} bytes; closing",
                              end_ - begin_, kFrameBytes));
}

void Conversation::Dismiss(std::string_view code, const std::string& message) {
  last_word_.emplace(code, message);
  closed_ = true;
}

void Conversation::Abandon() {
  reading_.reset();
  counters_.CountOutcome("abandoned");
  closed_ = true;
}

// Requests that came together are answered together, as far as that needs nothing new.
void Conversation::Step(std::string& out) {
  const Need first = need();
  Need next = first;
  do {
    try {
      Answer(out);
    } catch (const std::exception& error) {
      Fail(out, error);
    }
    next = need();
  } while (out.size() < kPortionBytes / 2 &&
           (next == Need::kQuickStep || (next == Need::kNewStep && first == Need::kNewStep)));
}

void Conversation::Answer(std::string& out) {
  if (last_word_) throw RequestError(*std::exchange(last_word_, std::nullopt));
  if (reading_) {
    if (Clock::now() - received_at_ > service_.config()->serving.reply_timeout) {
      throw RequestError("E429",
                         "the reply took longer than server.reply_timeout; ask for it in pages. "
                         "The connection stays open");
    }
    return ContinueReading(out);
  }

  const std::string_view bytes = NextFrame();
  begin_ += kFrameBytes;
  column_ = bytes.substr(0, 2);
  closed_ = stranger_;
  const auto frame = ParseFrame(bytes);
  if (!frame) {
    return Dismiss("E413",
                   "not a frame: bytes 251 to 255 must be a length up to 00244, and byte 256 a "
                   "flag; closing");
  }
  if (frame->code == "QURY" || frame->code == "SUMM") {
    BeginReading(*frame);
    return ContinueReading(out);
  }
  if (frame->code == "AUTH") {
    AnswerAuth(*frame);
  } else if (stranger_) {
    throw RequestError("E403", "this address is not in an allowed network; closing");
  } else if (frame->code == "PING") {
    ReadPing(*frame);
  } else {
    throw Error(ErrorKind::kInvalid, "unknown body code '{}'; requests are QURY, SUMM, AUTH, PING",
                Legible(frame->code));
  }
  Succeed(out, {});
}

void Conversation::AnswerAuth(const Frame& frame) {
  const Credentials credentials = ReadAuth(frame);
  try {
    Authenticate(service_, caller_, credentials.name, credentials.secret);
  } catch (const Error&) {
    closed_ |= ++failed_auths_ >= kMaxFailedAuths;
    throw;
  }
  proven_ = true;
}

void Conversation::BeginReading(const Frame& frame) {
  Request request;
  try {
    ReadRequest(frame, request);
  } catch (const RequestError& error) {
    Reading::AuditRefusal(service_, caller_, request, error);
    throw;
  }
  reading_.emplace(service_, caller_, std::move(request));
  proven_ = true;
}

void Conversation::ContinueReading(std::string& out) {
  const size_t start = out.size();
  RowsWriter writer(out, column_);
  uint64_t rows = 0;
  bool complete = false;
  try {
    complete = reading_->ReadPortion(kPortionBytes, [&](std::string_view line) {
      writer.Add(line);
      ++rows;
    });
  } catch (...) {
    out.resize(start);
    throw;
  }
  writer.Finish();
  counters_.CountRows(rows);
  if (!complete) return;
  Succeed(out, reading_->done());
  reading_.reset();
  counters_.CountLatency(Clock::now() - received_at_);
}

void Conversation::Succeed(std::string& out, const Done& done) {
  AppendDone(out, column_, done);
  counters_.CountOutcome("ok");
}

void Conversation::Fail(std::string& out, const std::exception& error) {
  const std::string_view code = ErrorCode(error);
  if (code.starts_with("E5")) LogStoreFailure(error);
  AppendFail(out, column_, code, Legible(error.what()));
  counters_.CountOutcome(code);
  reading_.reset();
}

}  // namespace cdrstore
