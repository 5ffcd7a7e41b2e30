#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/frame.h"
#include "service/reading.h"

namespace cdrstore {

class ReplyCounters;

// The protocol on one connection, with no socket: bytes go in, and replies come out a portion at a
// time. For one thread at a time.
class Conversation {
 public:
  enum class Need {
    kInput,
    kQuickStep,  // Step will not block.
    kNewStep,    // Step begins a request, and may block on the store.
    kLongStep,   // Step continues a reply, and may block on the store.
    kClose,
  };

  // A stranger, whose address is not allowed, gets one refusal.
  Conversation(Service& service, ReplyCounters& counters, std::string address, bool stranger);

  Need need() const;

  // At kInput: where the next bytes go, and how many came.
  std::span<char> InputSpace();
  void Received(size_t bytes);
  // At kInput: no more will come. An unfinished frame is answered with E413.
  void EndInput();
  bool has_unfinished_frame() const { return begin_ < end_; }

  // Appends frames to `out`, a few hundred KB at most. Failures become FAIL frames.
  void Step(std::string& out);

  // Makes a FAIL the last word.
  void Dismiss(std::string_view code, const std::string& message);
  // At kLongStep, and they may block: frees the reply's open scan, or gives the reply up.
  void Shrink() { reading_->Shrink(); }
  void Abandon();

  // Whether it has authenticated or has been served records.
  bool is_proven() const { return proven_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::string_view NextFrame() const { return {input_.data() + begin_, kFrameBytes}; }
  void Answer(std::string& out);
  void AnswerAuth(const Frame& frame);
  void BeginReading(const Frame& frame);
  void ContinueReading(std::string& out);
  void Succeed(std::string& out, const Done& done);
  void Fail(std::string& out, const std::exception& error);

  Service& service_;
  ReplyCounters& counters_;
  Caller caller_;
  const bool stranger_;
  int failed_auths_ = 0;
  bool proven_ = false;
  bool closed_ = false;
  std::optional<RequestError> last_word_;

  std::array<char, 8 * kFrameBytes> input_;
  size_t begin_ = 0;
  size_t end_ = 0;
  Clock::time_point received_at_;

  std::string column_{kWholeRecord};
  std::optional<Reading> reading_;
};

}  // namespace cdrstore
