#pragma once

#include <filesystem>

#include "tools/cli/command.h"

namespace cdrstore {

// Reads the configuration and runs the command: here, or in the process that owns its store.
ExitCode Dispatch(const Command& command, Arguments arguments,
                  const std::filesystem::path& config_file);

}  // namespace cdrstore
