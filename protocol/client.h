#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "messages.h"

namespace cdrstore {

struct ClientOptions {
  std::string host = "127.0.0.1";
  uint16_t port = 7420;
  std::string name;  // If set, the client authenticates as it connects.
  std::string secret;
  bool tls = false;     // The server's certificate must be valid for `host`.
  std::string ca_file;  // Whom to trust, as PEM. Empty: the system's authorities.
  // The longest that the server may keep a call waiting for its next bytes.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

// One blocking connection, for one thread at a time. Every failure is a RequestError. After one
// with a code the connection can go on; after one without, or an exception from a handler, every
// further call fails. Lines handed over before a failure are only part of the answer.
class Client {
 public:
  // The bytes are valid during the call only.
  using Handler = std::function<void(std::string_view)>;

  explicit Client(const ClientOptions& options);
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  // Send and Receive in one. Lines come as they arrive, without their line ends.
  Done Ask(const Request& request, const Handler& on_line);
  // Call it only when no reply is outstanding.
  void Ping();

  // Pipelining: send any number of requests, then receive their replies in the same order. Requests
  // go out together, at the next Flush or Receive.
  void Send(const Request& request);
  // Sends what the socket takes without waiting. The rest follows while replies are received.
  void Flush();
  Done Receive(const Handler& on_line);
  // Hands over the body of each ROWS frame instead: lines with their line ends, of which only one
  // longer than a frame runs on into the next body.
  Done ReceiveBodies(const Handler& on_body);

  // For poll(2). Look at has_input() first: bytes already read do not show on the descriptor.
  int descriptor() const;
  bool has_input() const;

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace cdrstore
