#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "tools/cli/command.h"

namespace cdrstore {

// Runs `work`, flushes its output, and turns whatever it throws into a message and an exit code.
ExitCode Execute(Output& out, Output& err, const std::function<ExitCode()>& work);

// "root", or "root (sudo by NAME)" with a `login`.
std::string DescribeUser(uid_t user, const std::string& login);

}  // namespace cdrstore
