#include "server/session.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <vector>

#include "base/log.h"
#include "server/conversation.h"

namespace cdrstore {
namespace {

using boost::asio::awaitable;
using boost::asio::use_awaitable;
using boost::asio::ip::tcp;
using Need = Conversation::Need;
using Status = Channel::Status;
using Wait = Connections::Wait;

// Moves bytes between a socket and a Conversation. It has one operation outstanding at a time, so
// it needs no strand.
class Session {
 public:
  Session(SessionCommons& commons, EventLoop& loop, tcp::socket socket, std::string address,
          const TlsContext& tls, Welcome welcome)
      : commons_(commons),
        loop_(loop),
        socket_(std::move(socket)),
        entry_(commons.connections, socket_.native_handle(), welcome != Welcome::kClient),
        channel_(socket_.native_handle(), tls),
        conversation_(commons.service, commons.counters, std::move(address),
                      welcome == Welcome::kStranger) {
    if (welcome == Welcome::kOverCap) conversation_.Dismiss("E429", std::string(kOverCapMessage));
  }

  awaitable<void> Run() {
    for (Need need = conversation_.need(); need != Need::kClose; need = conversation_.need()) {
      if (need == Need::kInput) {
        co_await Receive();
        continue;
      }
      Gate* gate = GateFor(need);
      // Entering always yields, so a long reply or a pipeline takes turns with other connections.
      const bool may_skip = std::exchange(has_yielded_, false) && need != Need::kLongStep;
      if (gate != nullptr && !(may_skip && gate->TryEnter())) co_await Enter(*gate);
      Status status = StepAndSend(gate);
      if (status != Status::kReady) status = co_await SendRest(status);
      if (status != Status::kReady || entry_.is_cut()) co_return co_await GiveUp();
    }
    co_await SayFarewell();
  }

 private:
  Gate* GateFor(Need need) {
    if (need == Need::kQuickStep) return nullptr;
    return need == Need::kNewStep ? &loop_.new_requests() : &loop_.long_replies();
  }

  awaitable<void> Enter(Gate& gate) {
    return boost::asio::async_initiate<decltype(use_awaitable), void()>(
        [&gate](auto handler) {
          gate.Enter([shared = std::make_shared<decltype(handler)>(std::move(handler))] {
            boost::asio::post(std::move(*shared));
          });
        },
        use_awaitable);
  }

  // Call entry_.EndWait() afterwards. An error shows in the next transfer.
  awaitable<void> Await(Status status, Wait wait, Connections::Clock::time_point since) {
    entry_.BeginWait(wait, since, conversation_.is_proven());
    return socket_.async_wait(
        status == Status::kWantsWrite ? tcp::socket::wait_write : tcp::socket::wait_read,
        boost::asio::redirect_error(use_awaitable, ignored_));
  }

  static bool IsBlocked(Status status) {
    return status == Status::kWantsRead || status == Status::kWantsWrite;
  }

  // Until there is a whole frame, or there never will be.
  awaitable<void> Receive() {
    Status status = channel_.has_buffered_input() ? Status::kReady : Status::kWantsRead;
    Wait wait = Wait::kNothing;
    Connections::Clock::time_point since;
    while (conversation_.need() == Need::kInput) {
      bool last_try = commons_.connections.stage() != Connections::Stage::kServing;
      if (IsBlocked(status) && !last_try) {
        const bool begun = conversation_.has_unfinished_frame() || !channel_.is_established();
        const Wait now_for = begun ? Wait::kRestOfFrame : Wait::kRequest;
        if (std::exchange(wait, now_for) != now_for) since = Connections::Clock::now();
        co_await Await(status, wait, since);
        last_try = !entry_.EndWait();
        has_yielded_ = true;
      }
      status = last_try && --last_reads_ < 0 ? Status::kEnded : Read();
      if (status != Status::kReady && (last_try || !IsBlocked(status))) conversation_.EndInput();
    }
  }

  Status Read() {
    const auto [bytes, status] = channel_.Read(conversation_.InputSpace());
    conversation_.Received(bytes);
    return status;
  }

  // Leaves the gate. The frames are made in the thread's buffer, so that only a connection that
  // does not take them at once needs memory of its own.
  Status StepAndSend(Gate* gate) {
    thread_local std::string frames;
    frames.clear();
    {
      std::optional<EventLoop::Work> work;
      if (gate != nullptr) work.emplace(loop_, *gate);
      conversation_.Step(frames);
      if (conversation_.need() != Need::kLongStep) {
        entry_.ReleaseScan();
      } else if (!entry_.KeepScan()) {
        conversation_.Shrink();
      }
    }
    const auto [bytes, status] = channel_.Write(frames);
    if (IsBlocked(status)) unsent_ = frames.substr(bytes);
    return status;
  }

  awaitable<Status> SendRest(Status status) {
    std::string_view rest = unsent_;
    for (auto since = Connections::Clock::now(); IsBlocked(status) && !entry_.is_cut();) {
      entry_.Hold(unsent_.size());
      co_await Await(status, Wait::kReader, since);
      entry_.EndWait();
      const Channel::Transfer sent = channel_.Write(rest);
      if (sent.bytes > 0) since = Connections::Clock::now();
      rest.remove_prefix(sent.bytes);
      status = sent.status;
    }
    entry_.Hold(0);
    std::string().swap(unsent_);
    co_return status;
  }

  awaitable<void> GiveUp() {
    if (conversation_.need() != Need::kLongStep) co_return;
    co_await Enter(loop_.long_replies());
    const EventLoop::Work work(loop_, loop_.long_replies());
    conversation_.Abandon();
  }

  // Closing with input unread would reset the connection, and could destroy the last reply.
  awaitable<void> SayFarewell() {
    channel_.EndOutput();
    const auto since = Connections::Clock::now();
    for (bool open = true; open;) {
      co_await Await(Status::kWantsRead, Wait::kFarewell, since);
      const bool in_time = entry_.EndWait();
      thread_local std::vector<char> unwanted(64 << 10);
      const ssize_t discarded =
          ::recv(socket_.native_handle(), unwanted.data(), unwanted.size(), MSG_DONTWAIT);
      open = in_time && (discarded > 0 || (discarded < 0 && errno == EAGAIN));
    }
  }

  SessionCommons& commons_;
  EventLoop& loop_;
  tcp::socket socket_;
  Connections::Entry entry_;
  Channel channel_;
  Conversation conversation_;
  std::string unsent_;
  bool has_yielded_ = false;
  // Requests that had already arrived when the connection was told to end still get their answer.
  int last_reads_ = 64;
  boost::system::error_code ignored_;
};

awaitable<void> RunSession(std::unique_ptr<Session> session) { co_await session->Run(); }

}  // namespace

void StartSession(SessionCommons& commons, EventLoop& loop, tcp::socket socket, std::string address,
                  const TlsContext& tls, Welcome welcome) {
  auto session =
      std::make_unique<Session>(commons, loop, std::move(socket), std::move(address), tls, welcome);
  boost::asio::co_spawn(loop.context(), RunSession(std::move(session)),
                        [](const std::exception_ptr& failure) {
                          if (failure) Log(LogLevel::kError, "a connection ended unexpectedly");
                        });
}

}  // namespace cdrstore
