#include "tools/cli/command_channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "base/bytes.h"

namespace cdrstore {
namespace {

constexpr std::string_view kSocketName = "control.sock";
constexpr size_t kMessageHeadBytes = 9;
constexpr size_t kLargestMessageBytes = 256 << 20;

// A socket address holds 107 bytes, so it names the folder by a descriptor rather than its path.
class SocketAddress {
 public:
  explicit SocketAddress(const std::filesystem::path& store)
      : folder_(store, O_PATH | O_DIRECTORY) {
    fmt::format("/proc/self/fd/{}/{}", folder_.descriptor(), kSocketName)
        .copy(address_.sun_path, sizeof address_.sun_path - 1);
  }

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  File folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

File NewUnixSocket(const std::filesystem::path& store, int flags) {
  File made =
      File::Adopt(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), CommandSocketPath(store));
  if (!made.is_open()) throw SystemError("cannot create", made.name());
  return made;
}

}  // namespace

void CommandChannel::Send(Kind kind, std::string_view body) {
  std::string head(1, static_cast<char>(kind));
  AppendOrdered(head, body.size());
  const std::lock_guard lock(send_mutex_);
  try {
    socket_.Write(head);
    socket_.Write(body);
  } catch (const Error& error) {
    throw Error(ErrorKind::kCancelled, "{}", error.what());
  }
}

std::optional<CommandChannel::Message> CommandChannel::Receive() try {
  std::string head(kMessageHeadBytes, '\0');
  if (socket_.Read(head) < head.size()) return std::nullopt;
  const uint64_t size = ByteReader(std::string_view(head).substr(1)).Ordered();
  if (size > kLargestMessageBytes) return std::nullopt;
  Message message{static_cast<Kind>(head[0]), std::string(size, '\0')};
  if (socket_.Read(message.body) < size) return std::nullopt;
  return message;
} catch (const Error&) {
  return std::nullopt;  // A connection that was reset has ended too.
}

std::filesystem::path CommandSocketPath(const std::filesystem::path& store) {
  return store / kSocketName;
}

File ListenForCommands(const std::filesystem::path& store) {
  File listener = NewUnixSocket(store, SOCK_NONBLOCK);
  unlink(listener.name().c_str());
  if (bind(listener.descriptor(), SocketAddress(store).get(), sizeof(sockaddr_un)) != 0 ||
      chmod(listener.name().c_str(), 0600) != 0 || listen(listener.descriptor(), SOMAXCONN) != 0) {
    throw SystemError("cannot listen on", listener.name());
  }
  return listener;
}

File ConnectToOwner(const std::filesystem::path& store) {
  File connection = NewUnixSocket(store, 0);
  const SocketAddress address(store);
  if (connect(connection.descriptor(), address.get(), sizeof(sockaddr_un)) == 0) return connection;
  if (errno == ENOENT || errno == ECONNREFUSED) return {};
  throw SystemError("cannot connect to", connection.name());
}

}  // namespace cdrstore
