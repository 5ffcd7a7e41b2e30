#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tools/cli/output.h"

namespace cdrstore {

struct Config;
class Service;

// A thrown Error ends a command too: with kUsage if it is kInvalid, and otherwise with kFailed.
enum class ExitCode { kDone = 0, kFailed = 1, kUsage = 2, kRejects = 3 };

struct Option {
  std::string name;   // "--month", or "PATH" for a positional argument.
  std::string value;  // What --help calls the value. Empty for a flag or a positional argument.
  std::string help;
  bool required = false;
  bool repeated = false;
};

// The options that were given, by Option::name.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>>;
  explicit Arguments(Values values = {}) : values_(std::move(values)) {}

  bool Has(const std::string& name) const { return values_.contains(name); }
  std::string Text(const std::string& name, const std::string& fallback = "") const;
  std::vector<std::string> All(const std::string& name) const;
  // Throws kInvalid unless it is a whole number from `min` to `max`.
  uint64_t Number(const std::string& name, uint64_t fallback, uint64_t min = 0,
                  uint64_t max = INT64_MAX) const;

  const Values& values() const { return values_; }

 private:
  Values values_;
};

// One run of a command. It may be running inside the process that owns the store, so it must use
// these streams and Resolve, never the process's own streams or working directory.
struct Invocation {
  Arguments arguments;
  std::shared_ptr<const Config> config;  // As the command's own --config gives it.
  std::filesystem::path working_directory;
  std::string user;  // Who ran it, for the ledger and the audit trail.
  Output& out;
  Output& err;
  std::stop_token stop;        // Requested when the user goes away or the server stops.
  Service* service = nullptr;  // Set if the command needs the store.

  std::filesystem::path Resolve(const std::filesystem::path& path) const {
    return (working_directory / path).lexically_normal();
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;  // Besides --config and --help.
  std::function<ExitCode(Invocation&)> run;
  // If so, it runs in whichever process owns the store: this one, unless another came first.
  std::function<bool(const Arguments&)> needs_store = [](const Arguments&) { return true; };
};

inline bool NeedsNoStore(const Arguments& /*arguments*/) { return false; }

// Every command, in the order of --help.
const std::vector<Command>& AllCommands();

// Each is defined in the folder of its name.
std::vector<Command> ServeCommands();
std::vector<Command> IntakeCommands();
std::vector<Command> QueryCommands();
std::vector<Command> OperationsCommands();
std::vector<Command> HbaseCommands();
std::vector<Command> BenchCommands();

}  // namespace cdrstore
