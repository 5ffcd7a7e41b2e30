#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/file.h"
#include "tools/cli/command.h"

// How a command reaches the process that owns its store: it sends one request over the store's
// Unix socket, and gets back its output and then its exit code.
namespace cdrstore {

struct CommandRequest {
  std::string command;
  Arguments::Values arguments;
  std::string working_directory;
  std::string config_file;
  std::string config_text;
  std::string login;         // Who used sudo, by the caller's own account.
  uint64_t out_columns = 0;  // 0: not a terminal.
  uint64_t err_columns = 0;

  static auto Fields(auto& self) {
    return std::tie(self.command, self.arguments, self.working_directory, self.config_file,
                    self.config_text, self.login, self.out_columns, self.err_columns);
  }
};

class CommandChannel {
 public:
  enum class Kind : char {
    kReady = 'a',  // The owner has taken the connection and will run its request.
    kRequest = 'r',
    kOut = 'o',
    kErr = 'e',
    kExit = 'x',
  };
  struct Message {
    Kind kind;
    std::string body;
  };

  explicit CommandChannel(File socket) : socket_(std::move(socket)) {}

  // Thread-safe. Throws kCancelled if the other side is gone.
  void Send(Kind kind, std::string_view body = {});
  // Nothing if the other side is gone.
  std::optional<Message> Receive();

  int descriptor() const { return socket_.descriptor(); }

 private:
  File socket_;
  std::mutex send_mutex_;
};

std::filesystem::path CommandSocketPath(const std::filesystem::path& store);
// The caller must own the store. Only its user can connect.
File ListenForCommands(const std::filesystem::path& store);
// Not open if nobody listens.
File ConnectToOwner(const std::filesystem::path& store);

}  // namespace cdrstore
