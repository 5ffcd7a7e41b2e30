#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace cdrstore {

// Certificates and keys for any number of connections. Both throw a RequestError without a code.
using TlsContext = std::shared_ptr<ssl_ctx_st>;
TlsContext MakeServerTls(const std::string& certificate_file, const std::string& key_file);
// With no file it trusts the system's authorities.
TlsContext MakeClientTls(const std::string& ca_file);

// Bytes over a connected socket, plain or through TLS, for the client and the server alike. No call
// waits, and none raises SIGPIPE. It does not own the descriptor.
class Channel {
 public:
  enum class Status { kReady, kWantsRead, kWantsWrite, kEnded, kBroken };
  struct Transfer {
    size_t bytes = 0;
    Status status = Status::kReady;
  };

  // `tls` may be null. A client gives the `host` that the server must prove to be.
  Channel(int descriptor, const TlsContext& tls, const std::string& host = "");
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Read does this by itself.
  Status Handshake();
  // Some bytes and kReady, or none and the reason.
  Transfer Read(std::span<char> buffer);
  // All bytes and kReady, or fewer and the reason. The next call must begin with the rest.
  Transfer Write(std::string_view bytes);
  // Tells the peer that nothing more will come.
  void EndOutput();

  bool is_established() const;
  // Whether Read may have bytes that no longer show on the descriptor.
  bool has_buffered_input() const;
  // Why it is kBroken.
  const std::string& failure() const { return failure_; }

 private:
  friend struct ChannelBio;

  Transfer Receive(std::span<char> buffer);
  Transfer Send(std::string_view bytes);
  Transfer SocketFailure(Status if_blocked);
  Status TlsStatus(int result);

  int descriptor_;
  ssl_st* tls_ = nullptr;
  bool more_follows_ = false;
  bool input_ended_ = false;
  std::string failure_;
};

}  // namespace cdrstore
