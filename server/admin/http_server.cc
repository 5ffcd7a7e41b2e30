#include "server/admin/http_server.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <thread>
#include <utility>
// Asio 1.81 uses std::exchange without including <utility>, so it comes after.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/error.h"
#include "base/log.h"
#include "base/threads.h"

namespace cdrstore {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr size_t kMaxHttpConnections = 128;
constexpr size_t kMaxHttpRequestBytes = 16 << 10;
constexpr std::chrono::seconds kHttpReadTimeout{10};
constexpr std::chrono::seconds kHttpWriteTimeout{30};

constexpr std::pair<const char*, const char*> kHeadersOfEveryReply[] = {
    {"Cache-Control", "no-store"},
    {"Connection", "close"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"}};

class HttpConnection final : public HttpReply {
 public:
  tcp::socket& socket() { return socket_; }
  bool is_finished() const { return finished_; }

  void Start(const HttpServer::Handler& handler) {
    thread_ = std::jthread([this, &handler](const std::stop_token& stop) {
      const std::stop_callback on_stop(stop, [this] { io_.stop(); });
      stop_ = stop;
      try {
        if (const std::optional<HttpRequest> request = ReadRequest()) handler(*request, *this);
      } catch (const std::exception& error) {
        Log(LogLevel::kDebug, "an HTTP exchange ended early: {}", error.what());
      }
      error_code ignored;
      socket_.close(ignored);
      finished_ = true;
    });
  }

  void Send(int status, std::string_view content_type, std::string_view body) override {
    http::response_header<> header = Header(status, content_type);
    header.set(http::field::content_length, std::to_string(body.size()));
    Transmit(Serialized(header) + std::string(head_only_ ? "" : body));
  }

  void Begin(std::string_view content_type) override {
    http::response_header<> header = Header(200, content_type);
    header.set(http::field::transfer_encoding, "chunked");
    Transmit(Serialized(header));
  }

  void Write(std::string_view bytes) override {
    if (!bytes.empty()) Transmit(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
  }
  void End() override { Transmit("0\r\n\r\n"); }
  bool begun() const override { return begun_; }

 private:
  std::optional<HttpRequest> ReadRequest() {
    http::request_parser<http::string_body> parser;
    parser.header_limit(kMaxHttpRequestBytes);
    parser.body_limit(kMaxHttpRequestBytes);
    boost::beast::flat_buffer buffer;
    const error_code failure = Await(kHttpReadTimeout, [&](const auto& done) {
      http::async_read(socket_, buffer, parser, done);
    });
    if (failure) {
      if (parser.got_some()) Send(400, "text/plain; charset=utf-8", failure.message() + '\n');
      return std::nullopt;
    }
    auto& message = parser.get();
    head_only_ = message.method() == http::verb::head;
    const std::string target(message.target());
    HttpRequest request{.method = head_only_ ? "GET" : std::string(message.method_string()),
                        .path = target.substr(0, target.find('?')),
                        .body = std::move(message.body()),
                        .peer = socket_.remote_endpoint().address().to_string()};
    for (const auto& field : message) {
      std::string name(field.name_string());
      for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      request.headers[name] = field.value();
    }
    return request;
  }

  static http::response_header<> Header(int status, std::string_view content_type) {
    http::response_header<> header;
    header.result(status);
    header.set(http::field::content_type, content_type);
    for (const auto& [name, value] : kHeadersOfEveryReply) header.set(name, value);
    return header;
  }

  static std::string Serialized(const http::response_header<>& header) {
    return (std::ostringstream() << header).str();
  }

  void Transmit(const std::string& bytes) {
    begun_ = true;
    const error_code failure = Await(kHttpWriteTimeout, [&](const auto& done) {
      asio::async_write(socket_, asio::buffer(bytes), done);
    });
    if (failure) throw Error(ErrorKind::kCancelled, "cannot reply: {}", failure.message());
  }

  // Runs one operation to its end, which closing the socket forces at a timeout or a stop.
  template <typename Start>
  error_code Await(std::chrono::seconds timeout, const Start& start) {
    std::optional<error_code> result;
    start([&](error_code failure, size_t /*bytes*/) { result = failure; });
    io_.restart();
    if (!stop_.stop_requested()) io_.run_for(timeout);
    while (!result) {
      error_code ignored;
      socket_.close(ignored);
      io_.restart();
      io_.run();
    }
    return *result;
  }

  asio::io_context io_{1};
  tcp::socket socket_{io_};
  std::stop_token stop_;
  bool head_only_ = false;
  bool begun_ = false;
  std::atomic<bool> finished_ = false;
  std::jthread thread_;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const Address& address, Handler handler)
      : handler_(std::move(handler)),
        acceptor_(io_, *tcp::resolver(io_).resolve(address.host, std::to_string(address.port))),
        address_{address.host, acceptor_.local_endpoint().port()},
        thread_([this](const std::stop_token& stop) { KeepAccepting(stop); }) {}

  const Address& address() const { return address_; }

 private:
  void KeepAccepting(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { io_.stop(); });
    acceptor_.non_blocking(true);
    while (true) {
      acceptor_.async_wait(tcp::acceptor::wait_read, [](error_code) {});
      io_.restart();
      if (!stop.stop_requested()) io_.run();
      if (stop.stop_requested()) return;
      if (!AcceptOne()) SleepFor(std::chrono::milliseconds(20), stop);
    }
  }

  // False if there is no room for another connection now.
  bool AcceptOne() try {
    connections_.remove_if([](const auto& connection) { return connection->is_finished(); });
    if (connections_.size() >= kMaxHttpConnections) return false;
    auto connection = std::make_unique<HttpConnection>();
    acceptor_.accept(connection->socket());
    connection->Start(handler_);
    connections_.push_back(std::move(connection));
    return true;
  } catch (const std::exception& error) {
    Log(LogLevel::kDebug, "cannot take an HTTP connection: {}", error.what());
    return false;
  }

  Handler handler_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_;
  Address address_;
  std::list<std::unique_ptr<HttpConnection>> connections_;
  std::jthread thread_;
};

HttpServer::HttpServer(const Address& address, Handler handler) try
    : listener_(std::make_unique<Listener>(address, std::move(handler))) {
} catch (const boost::system::system_error& error) {
  throw Error(ErrorKind::kFailed, "cannot listen on {}: {}", address.ToString(),
              error.code().message());
}

HttpServer::~HttpServer() = default;

Address HttpServer::address() const { return listener_->address(); }

}  // namespace cdrstore
