#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace cdrstore {

// A connected TCP socket. Failures throw a RequestError without a code.
class ClientSocket {
 public:
  // Tries each address of `host` for up to `timeout`.
  ClientSocket(const std::string& host, uint16_t port, std::chrono::milliseconds timeout);
  ClientSocket(const ClientSocket&) = delete;
  ClientSocket& operator=(const ClientSocket&) = delete;
  ~ClientSocket();

  // Waits for any of the poll(2) `events`, for up to the timeout.
  void Wait(int events) const;
  // Throws "HOST:PORT: problem".
  [[noreturn]] void Fail(const std::string& problem) const;

  int descriptor() const { return descriptor_; }

 private:
  bool IsReadyInTime(int events) const;

  std::string name_;
  std::chrono::milliseconds timeout_;
  int descriptor_ = -1;
};

}  // namespace cdrstore
