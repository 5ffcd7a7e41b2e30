#include "tools/cli/query/query_commands.h"

#include "service/access.h"

namespace cdrstore {
namespace {

ExitCode RunSecret(Invocation& invocation) {
  const std::string secret = MakeSecret();
  invocation.out.Print("secret: {}\nsecret_hash: {}\n", secret, HashSecret(secret));
  invocation.out.Flush();
  invocation.err.Write(
      "Give the secret to the client, and put the secret_hash line in its entry under `clients`.\n"
      "Nothing was stored: the secret cannot be shown again.\n");
  return ExitCode::kDone;
}

}  // namespace

std::vector<Command> QueryCommands() {
  return {QueryCommand(),
          AuditCommand(),
          {.name = "secret",
           .summary = "Make a secret for a client, and its hash for the configuration",
           .run = RunSecret,
           .needs_store = NeedsNoStore}};
}

}  // namespace cdrstore
