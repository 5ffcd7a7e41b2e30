#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "tools/cli/dispatch.h"

namespace cdrstore {
namespace {

void Declare(CLI::App& parser, const Option& option) {
  const bool is_flag = option.name.starts_with('-') && option.value.empty();
  CLI::Option* declared = is_flag ? parser.add_flag(option.name)->description(option.help)
                                  : parser.add_option(option.name)->description(option.help);
  declared->type_name(option.value)->required(option.required);
  if (option.repeated) declared->expected(1, -1)->allow_extra_args()->take_all();
}

Arguments Collect(const CLI::App& parser, const Command& command) {
  Arguments::Values values;
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option(option.name);
    if (parsed->count() > 0) values[option.name] = parsed->results();
  }
  return Arguments(std::move(values));
}

// A store keeps its files open, and a server has thousands of connections.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Else a file of the store would get the number of a closed stream, and the log with it.
void OccupyClosedStreams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

ExitCode Main(int argc, char** argv) {
  CLI::App program("A store for call-detail records.", "cdrstore");
  program.set_version_flag("--version", "cdrstore " CDRSTORE_VERSION);
  program.require_subcommand(0, 1);
  const char* usual_config = std::getenv("CDRSTORE_CONFIG");
  std::string config_file = usual_config == nullptr ? "" : usual_config;
  const auto add_config = [&](CLI::App& parser) {
    parser
        .add_option("--config", config_file, "The YAML file (default: $CDRSTORE_CONFIG, or none)")
        ->type_name("FILE");
  };
  add_config(program);
  for (const Command& command : AllCommands()) {
    CLI::App& parser = *program.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) Declare(parser, option);
    add_config(parser);
  }

  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? ExitCode::kDone : ExitCode::kUsage;
  }
  for (const Command& command : AllCommands()) {
    const CLI::App& parser = *program.get_subcommand(command.name);
    if (parser.parsed()) return Dispatch(command, Collect(parser, command), config_file);
  }
  std::cerr << program.help();
  return ExitCode::kUsage;
}

}  // namespace
}  // namespace cdrstore

int main(int argc, char** argv) try {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit then fails a write, as a full disk does.
  cdrstore::OccupyClosedStreams();
  cdrstore::RaiseDescriptorLimit();
  return static_cast<int>(cdrstore::Main(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "cdrstore: " << error.what() << '\n';
  return static_cast<int>(cdrstore::ExitCode::kFailed);
}
