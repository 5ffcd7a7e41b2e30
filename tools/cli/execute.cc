#include "tools/cli/execute.h"

#include <pwd.h>

#include <array>
#include <sstream>

#include "base/error.h"
#include "base/utf8.h"

namespace cdrstore {
namespace {

// Returns whether it could be written.
bool TryWriting(const std::function<void()>& write) try {
  write();
  return true;
} catch (const Error&) {
  return false;
}

void ReportFailure(Output& out, Output& err, const std::string& message) {
  TryWriting([&] { out.Flush(); });
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) {
    if (!TryWriting([&] { err.Print("cdrstore: {}\n", Legible(line)); })) return;
  }
}

}  // namespace

ExitCode Execute(Output& out, Output& err, const std::function<ExitCode()>& work) {
  try {
    const ExitCode code = work();
    out.Flush();
    return code;
  } catch (const Error& error) {
    // A reader such as `head` that has seen enough needs no complaint.
    const bool quiet = error.kind() == ErrorKind::kCancelled &&
                       std::string_view(error.what()).starts_with("standard output");
    if (!quiet) ReportFailure(out, err, error.what());
    return error.kind() == ErrorKind::kInvalid ? ExitCode::kUsage : ExitCode::kFailed;
  } catch (const std::exception& error) {
    ReportFailure(out, err, error.what());
    return ExitCode::kFailed;
  }
}

std::string DescribeUser(uid_t user, const std::string& login) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  const std::string name = found != nullptr ? found->pw_name : fmt::format("uid {}", user);
  return login.empty() || login == name ? name : fmt::format("{} (sudo by {})", name, login);
}

}  // namespace cdrstore
