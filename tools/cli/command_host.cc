#include "tools/cli/command_host.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/log.h"
#include "base/serial.h"
#include "service/service.h"
#include "tools/cli/command_channel.h"
#include "tools/cli/execute.h"

namespace cdrstore {
namespace {

using Kind = CommandChannel::Kind;

// Any more wait in the socket's queue.
constexpr size_t kMostGuests = 64;

ExitCode RunRequest(const CommandRequest& request, Invocation invocation) {
  const auto command = std::ranges::find(AllCommands(), request.command, &Command::name);
  if (command == AllCommands().end() || !command->needs_store(invocation.arguments)) {
    throw Error(ErrorKind::kFailed, "the running cdrstore is another version; restart it");
  }
  const std::filesystem::path file = request.config_file;
  Config config = ParseConfig(request.config_text, file,
                              file.empty() ? invocation.working_directory : file.parent_path());
  config.file = file;
  Store& store = invocation.service->store();
  store.CheckFixedSettings(config.storage);
  if (config.storage.engine != store.settings().engine) {
    throw Error(ErrorKind::kInvalid, "storage.engine differs from that of the running cdrstore");
  }
  invocation.config = std::make_shared<Config>(std::move(config));
  return command->run(invocation);
}

void ServeGuest(CommandChannel& channel, Service& service, const std::stop_token& stop) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(channel.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      (peer.uid != geteuid() && peer.uid != 0)) {
    return;
  }
  channel.Send(Kind::kReady);
  const auto message = channel.Receive();
  if (!message || message->kind != Kind::kRequest) return;
  const auto request = Deserialize<CommandRequest>(message->body);

  Output out([&](std::string_view bytes) { channel.Send(Kind::kOut, bytes); },
             Output::kDataBufferBytes, request.out_columns);
  Output err([&](std::string_view bytes) { channel.Send(Kind::kErr, bytes); }, 0,
             request.err_columns);
  const ExitCode code = Execute(out, err, [&] {
    return RunRequest(request, {.arguments = Arguments(request.arguments),
                                .working_directory = request.working_directory,
                                .user = DescribeUser(peer.uid, request.login),
                                .out = out,
                                .err = err,
                                .stop = stop,
                                .service = &service});
  });
  channel.Send(Kind::kExit, std::string(1, static_cast<char>(code)));
}

}  // namespace

struct CommandHost::Guest {
  explicit Guest(File socket) : channel(std::move(socket)) {}

  CommandChannel channel;
  std::atomic<bool> done = false;
  std::jthread thread;
};

CommandHost::CommandHost(Service& service, AtExit at_exit)
    : service_(service),
      at_exit_(at_exit),
      listener_(ListenForCommands(service.store().settings().path)),
      wakeup_(File::Adopt(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event")) {
  if (!wakeup_.is_open()) throw SystemError("cannot create", wakeup_.name());
  watcher_ = std::thread(&CommandHost::Watch, this);
}

CommandHost::~CommandHost() {
  closing_ = true;
  Wake();
  watcher_.join();
  unlink(listener_.name().c_str());
}

void CommandHost::Wake() const { eventfd_write(wakeup_.descriptor(), 1); }

void CommandHost::Watch() {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  Clock::time_point cut_off = Clock::time_point::max();
  while (true) {
    guests_.remove_if([](const Guest& guest) { return guest.done.load(); });
    // A command goes on taking guests while it has any, as one may be waiting for the next.
    if (closing_ && guests_.empty()) return;
    const bool stopping = closing_ && at_exit_ == AtExit::kStopGuests;
    if (stopping) cut_off = std::min(cut_off, Clock::now() + 2s);

    const bool admitting = !stopping && guests_.size() < kMostGuests;
    std::vector<pollfd> watched{{wakeup_.descriptor(), POLLIN},
                                {admitting ? listener_.descriptor() : -1, POLLIN}};
    for (Guest& guest : guests_) {
      if (stopping) guest.thread.request_stop();
      // Frees one that is blocked writing to a reader that does not read.
      if (Clock::now() > cut_off) shutdown(guest.channel.descriptor(), SHUT_RDWR);
      const bool stopped = guest.thread.get_stop_token().stop_requested();
      watched.push_back({stopped ? -1 : guest.channel.descriptor(), POLLRDHUP});
    }
    poll(watched.data(), watched.size(), stopping ? 100 : -1);

    eventfd_t wakeups = 0;
    eventfd_read(wakeup_.descriptor(), &wakeups);
    auto event = watched.begin() + 2;
    for (Guest& guest : guests_) {
      if ((event++)->revents != 0) guest.thread.request_stop();
    }
    if (watched[1].revents != 0) Admit();
  }
}

void CommandHost::Admit() {
  File socket = File::Adopt(accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC),
                            "the command's connection");
  if (!socket.is_open()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // Likely out of descriptors.
    return;
  }
  Guest& guest = guests_.emplace_back(std::move(socket));
  guest.thread = std::jthread([this, &guest](const std::stop_token& stop) {
    try {
      ServeGuest(guest.channel, service_, stop);
    } catch (const Error& error) {
      Log(LogLevel::kDebug, "a command ended early: {}", error.what());
    }
    guest.done = true;
    Wake();
  });
}

}  // namespace cdrstore
