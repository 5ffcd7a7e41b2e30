#include "storage/hbase/gateway_pool.h"

#include <Gateway.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <mutex>

#include "base/error.h"
#include "base/text.h"

namespace cdrstore::hbase {
namespace {

using apache::thrift::TConfiguration;
using apache::thrift::transport::TBufferedTransport;
using apache::thrift::transport::TSocket;
using apache::thrift::transport::TTransportException;
using SteadyClock = std::chrono::steady_clock;

// A gateway closes a socket after 60 idle seconds.
constexpr std::chrono::seconds kMaxIdle(30);
constexpr uint32_t kSocketBufferBytes = 128 << 10;
constexpr int32_t kMaxStringBytes = 64 << 20;

// The Java exceptions that a message names, without the rest of it.
std::string ExceptionNames(std::string_view message) {
  constexpr std::string_view kSuffix = "Exception";
  std::string names;
  for (size_t at = message.find(kSuffix); at != std::string_view::npos;
       at = message.find(kSuffix, at + 1)) {
    size_t start = at;
    while (start > 0 && std::isalpha(static_cast<unsigned char>(message[start - 1])) != 0) --start;
    const std::string_view name = message.substr(start, at + kSuffix.size() - start);
    if (names.find(name) == std::string::npos) names.append(names.empty() ? "" : ", ").append(name);
  }
  return names.empty() ? "see the gateway's log" : names;
}

Error Refusal(const Request& request, std::string_view message) {
  const auto names = [&](std::string_view word) { return message.find(word) != message.npos; };
  // The whole message of a TableNotFoundException is the table's name.
  if (!request.table.empty() && (message == request.table || names("TableNotFoundException"))) {
    return {ErrorKind::kDamaged, "the HBase table {} is missing", request.table};
  }
  const bool corrupt = names("CorruptHFileException") || names("ChecksumException");
  return {corrupt ? ErrorKind::kDamaged : ErrorKind::kUnavailable, "HBase failed a call on {}: {}",
          request.table,
          request.about_schema ? Printable(message.substr(0, message.find('\n')))
                               : ExceptionNames(message)};
}

}  // namespace

struct GatewayPool::Connection {
  Connection(const Address& address, std::chrono::milliseconds timeout)
      : limits(std::make_shared<TConfiguration>(INT_MAX)),
        socket(std::make_shared<TSocket>(address.host, address.port, limits)),
        client(std::make_shared<apache::thrift::protocol::TBinaryProtocolT<TBufferedTransport>>(
            std::make_shared<TBufferedTransport>(socket, kSocketBufferBytes, kSocketBufferBytes,
                                                 limits),
            kMaxStringBytes, /*container_limit=*/1 << 20, /*strict_read=*/true,
            /*strict_write=*/true)) {
    socket->setConnTimeout(static_cast<int>(timeout.count()));
    socket->open();
  }

  void SetTimeout(std::chrono::milliseconds timeout) {
    if (std::exchange(current_timeout, timeout) == timeout) return;
    socket->setSendTimeout(static_cast<int>(timeout.count()));
    socket->setRecvTimeout(static_cast<int>(timeout.count()));
  }

  std::shared_ptr<TConfiguration> limits;
  std::shared_ptr<TSocket> socket;
  thrift::GatewayClient client;
  std::chrono::milliseconds current_timeout{};
  SteadyClock::time_point idle_since;
};

struct GatewayPool::Gateway {
  bool TakesCall(std::chrono::milliseconds probe_interval) {
    const std::lock_guard lock(mutex);
    if (!silent) return true;
    const auto now = SteadyClock::now();
    if (now < next_probe_at) return false;
    next_probe_at = now + probe_interval;
    return true;
  }

  std::unique_ptr<Connection> TakeIdle() {
    const std::lock_guard lock(mutex);
    const auto oldest = SteadyClock::now() - kMaxIdle;
    std::erase_if(idle, [&](const auto& connection) { return connection->idle_since < oldest; });
    if (idle.empty()) return nullptr;
    auto connection = std::move(idle.back());
    idle.pop_back();
    return connection;
  }

  void NoteAnswer(std::unique_ptr<Connection> connection) {
    const std::lock_guard lock(mutex);
    answered_at = connection->idle_since = SteadyClock::now();
    silent = false;
    idle.push_back(std::move(connection));
  }

  void NoteFailure(bool timed_out, SteadyClock::time_point sent_at) {
    const std::lock_guard lock(mutex);
    idle.clear();
    silent = timed_out && answered_at < sent_at;
  }

  Address address;
  std::mutex mutex;
  std::vector<std::unique_ptr<Connection>> idle;
  SteadyClock::time_point answered_at;
  bool silent = false;
  SteadyClock::time_point next_probe_at;
};

GatewayPool::GatewayPool(const HbaseSettings& settings)
    : read_timeout_(settings.read_timeout), retries_(settings.retries) {
  // Thrift would print what it also throws.
  static std::once_flag once;
  std::call_once(once, [] { apache::thrift::GlobalOutput.setOutputFunction([](const char*) {}); });
  for (const Address& address : settings.gateways) {
    gateways_.emplace_back(std::make_unique<Gateway>())->address = address;
  }
}

GatewayPool::~GatewayPool() = default;

GatewayPool::Call::Call(GatewayPool& pool, Request request)
    : pool_(pool),
      request_(std::move(request)),
      turn_(pool.turns_++),
      given_up_(pool.gateways_.size()) {
  Send();
}

GatewayPool::Call::~Call() = default;

void GatewayPool::Call::Finish() {
  while (connection_) {
    if (Attempt([&] { request_.receive(connection_->client); })) {
      gateway_->NoteAnswer(std::move(connection_));
      return;
    }
    Send();
  }
  throw Error(ErrorKind::kUnavailable, "HBase is out of reach: {}", failure_);
}

// Leaves no connection if the request could not be sent.
void GatewayPool::Call::Send() {
  while (sendings_ <= pool_.retries_ && (gateway_ = ChooseGateway()) != nullptr) {
    sent_at_ = SteadyClock::now();
    const bool sent = Attempt([&] {
      connection_ = gateway_->TakeIdle();
      if (!connection_) {
        connection_ = std::make_unique<Connection>(gateway_->address, pool_.read_timeout_);
      }
      ++sendings_;
      connection_->SetTimeout(request_.timeout);
      request_.send(connection_->client);
    });
    if (sent) return;
  }
}

GatewayPool::Gateway* GatewayPool::Call::ChooseGateway() {
  for (size_t left = given_up_.size(); left > 0; --left) {
    const size_t index = ++turn_ % given_up_.size();
    Gateway& gateway = *pool_.gateways_[index];
    if (!given_up_[index] && gateway.TakesCall(pool_.read_timeout_)) return &gateway;
  }
  return nullptr;
}

// False if the gateway failed, as opposed to HBase behind it, which has done its own retries.
bool GatewayPool::Call::Attempt(const std::function<void()>& step) {
  std::string reason;
  bool timed_out = false;
  try {
    step();
    return true;
  } catch (const thrift::IoError& error) {
    gateway_->NoteAnswer(std::move(connection_));
    throw Refusal(request_, error.message);
  } catch (const TTransportException& error) {
    timed_out = error.getType() == TTransportException::TIMED_OUT ||
                (!connection_ && SteadyClock::now() - sent_at_ >= pool_.read_timeout_);
    reason = timed_out ? "no answer in time" : error.what();
  } catch (const apache::thrift::TException& error) {
    reason = fmt::format("{} (it must be an unframed, binary Thrift2 gateway)", error.what());
  }
  failure_ = fmt::format("gateway {}: {}", gateway_->address.ToString(), reason);
  // A pooled connection may just have been closed, so a break alone does not rule a gateway out.
  given_up_[turn_ % given_up_.size()] = timed_out || !connection_;
  gateway_->NoteFailure(timed_out, sent_at_);
  connection_.reset();
  return false;
}

}  // namespace cdrstore::hbase
