#include "protocol/client.h"

#include <poll.h>

#include <cstring>
#include <vector>

#include "protocol/bodies.h"
#include "protocol/channel.h"
#include "protocol/client_socket.h"

namespace cdrstore {

class Client::Connection {
 public:
  explicit Connection(const ClientOptions& options)
      : socket_(options.host, options.port, options.timeout),
        channel_(socket_.descriptor(), options.tls ? MakeClientTls(options.ca_file) : nullptr,
                 options.host) {
    for (auto status = channel_.Handshake(); status != Channel::Status::kReady;
         status = channel_.Handshake()) {
      Await(status);
    }
  }

  std::string& output() { return output_; }
  const ClientSocket& socket() const { return socket_; }
  bool has_input() const { return begin_ < end_ || channel_.has_buffered_input(); }

  void Flush() {
    if (output_.empty()) return;
    const auto [bytes, status] = channel_.Write(output_);
    // A server that refuses a connection says why and closes, so leave the verdict to reading.
    output_.erase(0, status == Channel::Status::kBroken ? output_.size() : bytes);
  }

  Done Receive(const Handler& on_body) {
    if (out_of_step_) socket_.Fail("the connection was left in the middle of a reply");
    out_of_step_ = true;
    Flush();
    Frame frame = NextFrame();
    for (; frame.code == "ROWS" && frame.more; frame = NextFrame()) on_body(frame.body);
    if (frame.code == "FAIL") {
      out_of_step_ = false;
      throw ReadFail(frame);
    }
    if (frame.code != "DONE") Garbled();
    try {
      Done done = ReadDone(frame);
      out_of_step_ = false;
      return done;
    } catch (const RequestError&) {
      Garbled();
    }
  }

  [[noreturn]] void Garbled() {
    out_of_step_ = true;
    socket_.Fail("the reply does not follow the cdrstore protocol");
  }

 private:
  Frame NextFrame() {
    const std::string_view bytes = Peek(ReplyFrameBytes(Peek(kFrameBytes)));
    begin_ += bytes.size();
    const auto frame = ParseFrame(bytes);
    if (!frame) Garbled();
    return *frame;
  }

  std::string_view Peek(size_t count) {
    if (end_ - begin_ < count) {
      std::memmove(input_.data(), input_.data() + begin_, end_ - begin_);
      end_ -= begin_;
      begin_ = 0;
    }
    while (end_ - begin_ < count) {
      if (!channel_.has_buffered_input()) Await(Channel::Status::kWantsRead);
      const auto [bytes, status] = channel_.Read(std::span(input_).subspan(end_));
      end_ += bytes;
      if (status != Channel::Status::kReady) Await(status);
    }
    return {input_.data() + begin_, count};
  }

  // Requests keep going out meanwhile: the server may be waiting for us to read before it reads.
  void Await(Channel::Status status) {
    if (status == Channel::Status::kBroken) socket_.Fail(channel_.failure());
    if (status == Channel::Status::kEnded) socket_.Fail("the server closed the connection");
    socket_.Wait((status == Channel::Status::kWantsRead ? POLLIN : POLLOUT) |
                 (output_.empty() ? 0 : POLLOUT));
    Flush();
  }

  ClientSocket socket_;
  Channel channel_;
  std::string output_;
  std::vector<char> input_ = std::vector<char>(128 * 1024);
  size_t begin_ = 0;
  size_t end_ = 0;
  bool out_of_step_ = false;
};

Client::Client(const ClientOptions& options) : connection_(std::make_unique<Connection>(options)) {
  if (options.name.empty()) return;
  AppendAuth(connection_->output(), {options.name, options.secret});
  Receive([](std::string_view) {});
}

Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

Done Client::Ask(const Request& request, const Handler& on_line) {
  Send(request);
  return Receive(on_line);
}

void Client::Ping() {
  AppendPing(connection_->output());
  Receive([](std::string_view) {});
}

void Client::Send(const Request& request) { AppendRequest(connection_->output(), request); }

void Client::Flush() { connection_->Flush(); }

Done Client::Receive(const Handler& on_line) {
  constexpr size_t kLongestLine = size_t{64} << 20;
  uint64_t lines = 0;
  std::string begun;
  Done done = connection_->Receive([&](std::string_view body) {
    for (size_t end = body.find('\n'); end != body.npos; end = body.find('\n')) {
      const std::string_view line = body.substr(0, end);
      on_line(begun.empty() ? line : std::string_view(begun.append(line)));
      begun.clear();
      body.remove_prefix(end + 1);
      ++lines;
    }
    if (begun.append(body).size() > kLongestLine) connection_->Garbled();
  });
  if (lines != done.lines || !begun.empty()) connection_->Garbled();
  return done;
}

Done Client::ReceiveBodies(const Handler& on_body) { return connection_->Receive(on_body); }

int Client::descriptor() const { return connection_->socket().descriptor(); }

bool Client::has_input() const { return connection_->has_input(); }

}  // namespace cdrstore
