#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "config/section.h"

namespace cdrstore {

struct HttpRequest {
  std::string method;                          // HEAD comes as GET, and its reply loses the body.
  std::string path;                            // Without the query.
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string body;
  std::string peer;  // An IP address.

  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

// One reply: Send, or else Begin, any number of Write, and End. A reply that is begun and not ended
// is one that the client sees fail. All throw kCancelled if the client is gone or too slow.
class HttpReply {
 public:
  virtual ~HttpReply() = default;

  virtual void Send(int status, std::string_view content_type, std::string_view body) = 0;
  virtual void Begin(std::string_view content_type) = 0;
  virtual void Write(std::string_view bytes) = 0;
  virtual void End() = 0;
  virtual bool begun() const = 0;
};

// HTTP for a few people and scrapers: a thread and one request for each connection, with bounds on
// size, time and connections. Every reply forbids caching, framing and outside resources.
class HttpServer {
 public:
  using Handler = std::function<void(const HttpRequest&, HttpReply&)>;

  // Listens when it returns; throws kFailed if it cannot. `handler` may block.
  HttpServer(const Address& address, Handler handler);
  // Breaks off the connections and waits for their handlers.
  ~HttpServer();

  // With the real port, where `address` said 0.
  Address address() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace cdrstore
