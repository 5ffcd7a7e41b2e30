#include "protocol/client_socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <memory>
#include <system_error>

#include "protocol/messages.h"

namespace cdrstore {

ClientSocket::ClientSocket(const std::string& host, uint16_t port,
                           std::chrono::milliseconds timeout)
    : name_(host + ":" + std::to_string(port)), timeout_(timeout) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (status != 0) Fail(::gai_strerror(status));
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(found, ::freeaddrinfo);

  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    descriptor_ = ::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const bool connected =
        descriptor_ >= 0 && ::connect(descriptor_, address->ai_addr, address->ai_addrlen) == 0;
    error = connected ? 0 : errno;
    if (error == EINPROGRESS) {
      error = ETIMEDOUT;
      socklen_t size = sizeof error;
      if (IsReadyInTime(POLLOUT)) ::getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error == 0) {
      const int on = 1;
      ::setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return;
    }
    if (descriptor_ >= 0) ::close(descriptor_);
  }
  Fail("cannot connect: " + std::generic_category().message(error));
}

ClientSocket::~ClientSocket() { ::close(descriptor_); }

void ClientSocket::Wait(int events) const {
  if (!IsReadyInTime(events)) Fail("no answer within " + std::to_string(timeout_.count()) + " ms");
}

void ClientSocket::Fail(const std::string& problem) const {
  throw RequestError("", name_ + ": " + problem);
}

bool ClientSocket::IsReadyInTime(int events) const {
  const auto start = std::chrono::steady_clock::now();
  pollfd watched{descriptor_, static_cast<int16_t>(events)};
  for (auto left = timeout_;;) {
    const int ready =
        ::poll(&watched, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX)));
    if (ready >= 0 || errno != EINTR) return ready > 0;
    left = timeout_ - duration_cast<decltype(left)>(std::chrono::steady_clock::now() - start);
  }
}

}  // namespace cdrstore
