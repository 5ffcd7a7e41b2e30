#include "protocol/channel.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "protocol/messages.h"

namespace cdrstore {
namespace {

std::string TakeTlsError() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "TLS failed";
}

void RequireTls(bool succeeded, const std::string& action) {
  if (!succeeded) throw RequestError("", "cannot " + action + ": " + TakeTlsError());
}

TlsContext MakeTls(const SSL_METHOD* method) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  RequireTls(context != nullptr, "set up TLS");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Replies have an end of their own, so a cut connection cannot pass for a whole answer.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_read_ahead(context.get(), 1);
  return context;
}

}  // namespace

TlsContext MakeServerTls(const std::string& certificate_file, const std::string& key_file) {
  TlsContext context = MakeTls(TLS_server_method());
  SSL_CTX* raw = context.get();
  SSL_CTX_set_mode(raw, SSL_MODE_RELEASE_BUFFERS);  // Idle connections hold none.
  // An encrypted key must fail rather than prompt on the server's terminal.
  SSL_CTX_set_default_passwd_cb(raw, [](char*, int, int, void*) { return 0; });
  RequireTls(SSL_CTX_use_certificate_chain_file(raw, certificate_file.c_str()) == 1,
             "load the certificate " + certificate_file);
  RequireTls(SSL_CTX_use_PrivateKey_file(raw, key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
                 SSL_CTX_check_private_key(raw) == 1,
             "use " + key_file + " as the unencrypted key of " + certificate_file);
  return context;
}

TlsContext MakeClientTls(const std::string& ca_file) {
  TlsContext context = MakeTls(TLS_client_method());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_default_read_buffer_len(context.get(), 128 * 1024);
  RequireTls(ca_file.empty()
                 ? SSL_CTX_set_default_verify_paths(context.get()) == 1
                 : SSL_CTX_load_verify_locations(context.get(), ca_file.c_str(), nullptr) == 1,
             "load the trusted certificates " + ca_file);
  return context;
}

// OpenSSL's own socket BIO raises SIGPIPE, and sends every record in a packet of its own.
struct ChannelBio {
  static Channel& Of(BIO* bio) { return *static_cast<Channel*>(BIO_get_data(bio)); }

  static int Report(BIO* bio, Channel::Transfer transfer, size_t* bytes) {
    BIO_clear_retry_flags(bio);
    if (transfer.status == Channel::Status::kWantsRead) BIO_set_retry_read(bio);
    if (transfer.status == Channel::Status::kWantsWrite) BIO_set_retry_write(bio);
    *bytes = transfer.bytes;
    return transfer.bytes > 0 ? 1 : 0;
  }

  static const BIO_METHOD* Method() {
    static const BIO_METHOD* const kMethod = [] {
      BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "channel");
      BIO_meth_set_read_ex(method, [](BIO* bio, char* data, size_t size, size_t* bytes) {
        return Report(bio, Of(bio).Receive({data, size}), bytes);
      });
      BIO_meth_set_write_ex(method, [](BIO* bio, const char* data, size_t size, size_t* bytes) {
        return Report(bio, Of(bio).Send({data, size}), bytes);
      });
      BIO_meth_set_ctrl(method, [](BIO* bio, int command, long, void*) -> long {
        return command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && Of(bio).input_ended_);
      });
      return method;
    }();
    return kMethod;
  }
};

Channel::Channel(int descriptor, const TlsContext& tls, const std::string& host)
    : descriptor_(descriptor) {
  if (!tls) return;
  std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(tls.get()), SSL_free);
  BIO* bio = session ? BIO_new(ChannelBio::Method()) : nullptr;
  RequireTls(bio != nullptr, "set up TLS");
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(session.get(), bio, bio);
  if (host.empty()) {
    SSL_set_accept_state(session.get());
  } else {
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), host.c_str()) != 1) {
      RequireTls(SSL_set1_host(session.get(), host.c_str()) == 1 &&
                     SSL_set_tlsext_host_name(session.get(), host.c_str()) == 1,
                 "check the name " + host);
    }
    SSL_set_connect_state(session.get());
  }
  tls_ = session.release();
}

Channel::~Channel() { SSL_free(tls_); }

Channel::Status Channel::Handshake() {
  if (tls_ == nullptr) return Status::kReady;
  ERR_clear_error();
  return TlsStatus(SSL_do_handshake(tls_));
}

Channel::Transfer Channel::Read(std::span<char> buffer) {
  if (tls_ == nullptr) return Receive(buffer);
  ERR_clear_error();
  Transfer transfer;
  transfer.status = TlsStatus(SSL_read_ex(tls_, buffer.data(), buffer.size(), &transfer.bytes));
  return transfer;
}

Channel::Transfer Channel::Write(std::string_view bytes) {
  if (tls_ != nullptr) ERR_clear_error();
  Transfer total;
  while (total.bytes < bytes.size() && total.status == Status::kReady) {
    const std::string_view rest = bytes.substr(total.bytes);
    Transfer step;
    if (tls_ == nullptr) {
      step = Send(rest);
    } else {
      more_follows_ = rest.size() > SSL3_RT_MAX_PLAIN_LENGTH;
      step.status = TlsStatus(SSL_write_ex(tls_, rest.data(), rest.size(), &step.bytes));
      more_follows_ = false;
    }
    total = {total.bytes + step.bytes, step.status};
  }
  return total;
}

void Channel::EndOutput() {
  if (tls_ != nullptr && is_established() && failure_.empty()) SSL_shutdown(tls_);
  ::shutdown(descriptor_, SHUT_WR);
}

bool Channel::is_established() const { return tls_ == nullptr || SSL_is_init_finished(tls_) == 1; }

bool Channel::has_buffered_input() const { return tls_ != nullptr && SSL_has_pending(tls_) == 1; }

Channel::Transfer Channel::Receive(std::span<char> buffer) {
  const ssize_t count = ::recv(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0) return SocketFailure(Status::kWantsRead);
  input_ended_ = count == 0;
  return {static_cast<size_t>(count), input_ended_ ? Status::kEnded : Status::kReady};
}

Channel::Transfer Channel::Send(std::string_view bytes) {
  const int flags = MSG_DONTWAIT | MSG_NOSIGNAL | (more_follows_ ? MSG_MORE : 0);
  const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), flags);
  return count < 0 ? SocketFailure(Status::kWantsWrite) : Transfer{static_cast<size_t>(count)};
}

Channel::Transfer Channel::SocketFailure(Status if_blocked) {
  if (errno == EAGAIN || errno == EINTR) return {0, if_blocked};
  failure_ = std::generic_category().message(errno);
  return {0, Status::kBroken};
}

Channel::Status Channel::TlsStatus(int result) {
  if (result == 1) return Status::kReady;
  switch (SSL_get_error(tls_, result)) {
    case SSL_ERROR_WANT_READ:
      return Status::kWantsRead;
    case SSL_ERROR_WANT_WRITE:
      return Status::kWantsWrite;
    case SSL_ERROR_ZERO_RETURN:
      return Status::kEnded;
    default:
      break;
  }
  if (const auto verdict = SSL_get_verify_result(tls_); verdict != X509_V_OK) {
    failure_ =
        std::string("its certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
  }
  if (failure_.empty()) failure_ = "TLS: " + TakeTlsError();
  return Status::kBroken;
}

}  // namespace cdrstore
