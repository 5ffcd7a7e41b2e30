#pragma once

#include <vector>

#include "protocol/client.h"
#include "tools/cli/command.h"

// Options that several commands share. Wrong values throw kInvalid.
namespace cdrstore {

// --server, --client, --secret-file, --tls, --ca and --timeout. Without --server it is the
// configuration's server.listen, and without --secret-file the secret is $CDRSTORE_SECRET.
std::vector<Option> ServerOptions();
ClientOptions ReadClientOptions(const Invocation& invocation);

// --month, --from and --to, as YYYYMMDDhhmmss in `from` and `to` of an otherwise blank request.
std::vector<Option> PeriodOptions();
Request ReadPeriod(const Invocation& invocation);

// Those, and --type, --column, --totals, --limit, --newest-first, --operator and --channel. The
// subscriber is left blank.
std::vector<Option> RequestOptions();
Request ReadRequestOptions(const Invocation& invocation);

}  // namespace cdrstore
