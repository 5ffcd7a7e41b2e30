#include "server/query_server.h"

#include <netinet/tcp.h>
#include <sys/resource.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "base/log.h"
#include "base/threads.h"
#include "protocol/bodies.h"
#include "server/session.h"
#include "service/access.h"
#include "service/audit_log.h"
#include "service/service.h"

namespace cdrstore {
namespace {

using boost::asio::ip::tcp;

// Connections that are being refused politely. Any more are refused on the spot.
constexpr size_t kMaxGuests = 32;

TlsContext LoadTls(const TlsSettings& tls) {
  try {
    return tls.certificate.empty() ? nullptr : MakeServerTls(tls.certificate, tls.key);
  } catch (const RequestError& error) {
    throw Error(ErrorKind::kInvalid, "server.tls: {}", error.what());
  }
}

// The descriptors that connections may take, so that the store never runs out because of them.
size_t RaiseDescriptorLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  constexpr rlim_t kStoreDescriptors = 4096;
  return limit.rlim_cur - std::min(limit.rlim_cur / 2, kStoreDescriptors);
}

tcp::acceptor Listen(boost::asio::io_context& context, const Address& address) {
  try {
    const tcp::endpoint endpoint =
        *tcp::resolver(context)
             .resolve(address.host, std::to_string(address.port), tcp::resolver::passive)
             .begin();
    tcp::acceptor acceptor(context, endpoint);
    // Accepted sockets inherit both. The second keeps the kernel from buffering megabytes for a
    // client that has stopped reading.
    acceptor.set_option(tcp::no_delay(true));
    const int unsent_bytes = 128 * 1024;
    ::setsockopt(acceptor.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes,
                 sizeof unsent_bytes);
    return acceptor;
  } catch (const boost::system::system_error& error) {
    throw Error(ErrorKind::kFailed, "cannot listen on {} (server.listen): {}", address.ToString(),
                error.code().message());
  }
}

// Without a zone, and IPv4 as itself even on an IPv6 socket.
std::string AddressText(const boost::asio::ip::address& address) {
  if (address.is_v4()) return address.to_string();
  const boost::asio::ip::address_v6 v6(address.to_v6().to_bytes());
  return v6.is_v4_mapped() ? make_address_v4(boost::asio::ip::v4_mapped, v6).to_string()
                           : v6.to_string();
}

}  // namespace

class QueryServer::Parts {
 public:
  explicit Parts(Service& service)
      : started_with_(service.config()),
        commons_{service},
        tls_(LoadTls(started_with_->serving.tls)),
        loops_(started_with_->serving.readers, started_with_->storage.engine == EngineKind::kHbase),
        acceptor_(Listen(loops_.Next().context(), started_with_->serving.listen)),
        address_{started_with_->serving.listen.host, acceptor_.local_endpoint().port()} {
    try {
      service.audit_log().Open();
    } catch (const Error& error) {
      Log(LogLevel::kError, "no records will be served while {}", error.what());
    }
    sweeper_ = std::jthread([this](const std::stop_token& stop) {
      while (SleepFor(std::chrono::milliseconds(100), stop)) Sweep();
    });
    boost::asio::co_spawn(acceptor_.get_executor(), Accept(),
                          [this](const std::exception_ptr&) { loops_.Release(); });
  }

  ~Parts() {
    const auto deadline =
        Connections::Clock::now() + commons_.service.config()->serving.drain_timeout;
    commons_.connections.set_stage(Connections::Stage::kDraining);
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
    while (!loops_.HaveEnded()) {
      Sweep();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      if (Connections::Clock::now() > deadline) {
        commons_.connections.set_stage(Connections::Stage::kClosing);
      }
    }
  }

  std::function<void()> PrepareReload(const Config& config) {
    const auto require_same = [](bool same, std::string_view key) {
      if (!same) throw Error(ErrorKind::kInvalid, "{} cannot change without a restart", key);
    };
    require_same(config.serving.listen == started_with_->serving.listen, "server.listen");
    require_same(config.serving.readers == started_with_->serving.readers, "server.readers");
    require_same(config.serving.audit == started_with_->serving.audit, "audit");
    return [this, tls = LoadTls(config.serving.tls)] {
      const std::lock_guard lock(tls_mutex_);
      tls_ = tls;
    };
  }

  const Address& address() const { return address_; }

  ServerStats stats() const {
    ServerStats stats{.open_connections = commons_.connections.open(),
                      .stalled_replies = commons_.connections.StalledCount(),
                      .accepted_connections = accepted_,
                      .refused_connections = refused_};
    commons_.counters.CopyTo(stats);
    return stats;
  }

 private:
  void Sweep() { commons_.connections.Sweep(commons_.service.config()->serving); }

  bool is_serving() const { return commons_.connections.stage() == Connections::Stage::kServing; }

  boost::asio::awaitable<void> Accept() {
    boost::asio::steady_timer pause(acceptor_.get_executor());
    bool failing = false;
    while (is_serving()) {
      try {
        tcp::endpoint peer;
        EventLoop& loop = loops_.Next();
        tcp::socket socket(loop.context());
        co_await acceptor_.async_accept(socket, peer, boost::asio::use_awaitable);
        Greet(loop, std::move(socket), AddressText(peer.address()));
        failing = false;
        continue;
      } catch (const std::exception& error) {
        if (!is_serving()) break;
        if (!std::exchange(failing, true)) {
          Log(LogLevel::kWarning, "cannot accept connections for now: {}", error.what());
        }
      }
      commons_.connections.AskForRoom();
      pause.expires_after(std::chrono::milliseconds(50));
      co_await pause.async_wait(boost::asio::use_awaitable);
    }
  }

  void Greet(EventLoop& loop, tcp::socket socket, std::string address) {
    const auto config = commons_.service.config();
    Connections& connections = commons_.connections;
    Welcome welcome = Welcome::kClient;
    if (!IsAddressAllowed(config->serving, address)) {
      welcome = Welcome::kStranger;
    } else if (connections.open() >= std::min(config->serving.max_connections, descriptors_)) {
      welcome = Welcome::kOverCap;
      connections.AskForRoom();
    }
    ++(welcome == Welcome::kClient ? accepted_ : refused_);

    std::unique_lock lock(tls_mutex_);
    const TlsContext tls = tls_;
    lock.unlock();
    if (welcome == Welcome::kClient || connections.guests() < kMaxGuests) {
      StartSession(commons_, loop, std::move(socket), std::move(address), tls, welcome);
    } else if (welcome == Welcome::kOverCap && !tls) {
      std::string frame;
      AppendFail(frame, kWholeRecord, "E429", kOverCapMessage);
      Channel(socket.native_handle(), nullptr).Write(frame);
    }
  }

  const std::shared_ptr<const Config> started_with_;
  const size_t descriptors_ = RaiseDescriptorLimit();
  SessionCommons commons_;
  std::atomic<uint64_t> accepted_ = 0;
  std::atomic<uint64_t> refused_ = 0;
  std::mutex tls_mutex_;
  TlsContext tls_;
  EventLoops loops_;
  tcp::acceptor acceptor_;
  const Address address_;
  std::jthread sweeper_;
};

QueryServer::QueryServer(Service& service) : parts_(std::make_unique<Parts>(service)) {}

QueryServer::~QueryServer() = default;

std::function<void()> QueryServer::PrepareReload(const Config& config) {
  return parts_->PrepareReload(config);
}

Address QueryServer::address() const { return parts_->address(); }

ServerStats QueryServer::stats() const { return parts_->stats(); }

}  // namespace cdrstore
