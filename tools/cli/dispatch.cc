#include "tools/cli/dispatch.h"

#include <unistd.h>

#include <cstdlib>

#include "base/serial.h"
#include "config/config.h"
#include "tools/cli/command_channel.h"
#include "tools/cli/execute.h"
#include "tools/cli/store_owner.h"

namespace cdrstore {
namespace {

std::string SudoLogin() {
  const char* login = std::getenv("SUDO_USER");
  return login == nullptr ? "" : login;
}

// Nothing if no process took the command, so that it is safe to try again.
std::optional<ExitCode> Forward(const Command& command, Invocation& invocation) {
  using Kind = CommandChannel::Kind;
  const Config& config = *invocation.config;
  if (!std::filesystem::exists(CommandSocketPath(config.storage.path))) return std::nullopt;
  File socket = ConnectToOwner(config.storage.path);
  if (!socket.is_open()) return std::nullopt;
  CommandChannel channel(std::move(socket));
  if (!channel.Receive()) return std::nullopt;

  const auto columns = [](const Output& to) { return to.is_terminal() ? to.Columns() : 0; };
  channel.Send(Kind::kRequest, Serialize(CommandRequest{
                                   command.name, invocation.arguments.values(),
                                   invocation.working_directory, config.file, config.text,
                                   SudoLogin(), columns(invocation.out), columns(invocation.err)}));
  while (const auto message = channel.Receive()) {
    if (message->kind == Kind::kExit) return static_cast<ExitCode>(message->body[0]);
    Output& output = message->kind == Kind::kOut ? invocation.out : invocation.err;
    output.Write(message->body);
    output.Flush();
  }
  throw Error(ErrorKind::kFailed,
              "the cdrstore that has the store open stopped before `{}` ended; run it again",
              command.name);
}

ExitCode RunOnStore(const Command& command, Invocation& invocation) {
  for (StoreWait wait(invocation);; wait.Pause()) {
    if (const auto code = Forward(command, invocation)) return *code;
    if (const auto owner = StoreOwner::TryAcquire(invocation.config)) {
      invocation.service = &owner->service();
      // Its answer goes out before the owner waits for any guests.
      return Execute(invocation.out, invocation.err, [&] { return command.run(invocation); });
    }
  }
}

}  // namespace

ExitCode Dispatch(const Command& command, Arguments arguments,
                  const std::filesystem::path& config_file) {
  Output out = Output::To(STDOUT_FILENO, Output::kDataBufferBytes);
  Output err = Output::To(STDERR_FILENO, 0);
  return Execute(out, err, [&] {
    const std::filesystem::path here = std::filesystem::current_path();
    Invocation invocation{.arguments = std::move(arguments),
                          .config = std::make_shared<Config>(LoadConfig(config_file, here)),
                          .working_directory = here,
                          .user = DescribeUser(getuid(), SudoLogin()),
                          .out = out,
                          .err = err};
    return command.needs_store(invocation.arguments) ? RunOnStore(command, invocation)
                                                     : command.run(invocation);
  });
}

}  // namespace cdrstore
