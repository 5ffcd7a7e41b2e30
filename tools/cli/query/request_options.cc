#include "tools/cli/query/request_options.h"

#include <cstdlib>

#include "base/error.h"
#include "config/config.h"
#include "record/time_parser.h"

namespace cdrstore {
namespace {

std::string ReadSecret(const Invocation& invocation) {
  const char* variable = std::getenv("CDRSTORE_SECRET");
  std::string secret = variable != nullptr ? variable : "";
  if (invocation.arguments.Has("--secret-file")) {
    secret = ReadFile(invocation.Resolve(invocation.arguments.Text("--secret-file")));
  }
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1);
  if (secret.empty()) {
    throw Error(ErrorKind::kInvalid,
                "--client needs a secret, in --secret-file or CDRSTORE_SECRET");
  }
  return secret;
}

ParsedTime ReadTimeOption(const Invocation& invocation, const std::string& name) {
  try {
    return ParseTypedTime(invocation.arguments.Text(name), invocation.config->storage.time_zone);
  } catch (const Error& error) {
    throw Error(error.kind(), "{}: {}", name, error.what());
  }
}

}  // namespace

std::vector<Option> ServerOptions() {
  return {{"--server", "HOST:PORT", "Ask this server over TCP"},
          {"--client", "NAME", "Authenticate to the server as this client"},
          {"--secret-file", "FILE", "The client's secret (default: $CDRSTORE_SECRET)"},
          {"--tls", "", "Connect with TLS"},
          {"--ca", "FILE", "Connect with TLS and trust these certificates, not the system's"},
          {"--timeout", "SECONDS", "Give up on a silent server after this long (default: 30)"}};
}

ClientOptions ReadClientOptions(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Address address = arguments.Has("--server") ? Address::Parse(arguments.Text("--server"))
                                                    : invocation.config->serving.listen;
  ClientOptions options{.host = address.host, .port = address.port};
  options.name = arguments.Text("--client");
  if (!options.name.empty()) options.secret = ReadSecret(invocation);
  options.tls = arguments.Has("--tls") || arguments.Has("--ca");
  if (arguments.Has("--ca")) options.ca_file = invocation.Resolve(arguments.Text("--ca"));
  options.timeout = std::chrono::seconds(arguments.Number("--timeout", 30, 1, kSecondsPerDay));
  return options;
}

std::vector<Option> PeriodOptions() {
  return {{"--month", "YYYYMM", "One whole month"},
          {"--from", "TIME", "From this month, day or time on, such as 2017-04-18"},
          {"--to", "TIME", "Up to the end of this month, day or time, such as '2017-04-18 09:30'"}};
}

Request ReadPeriod(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Request request;
  if (arguments.Has("--month")) {
    if (arguments.Has("--from") || arguments.Has("--to")) {
      throw Error(ErrorKind::kInvalid, "give either --month, or --from and --to");
    }
    const ParsedTime typed = ReadTimeOption(invocation, "--month");
    const Month month = Month::Of(typed.first);
    if (typed.first != month.First() || typed.last != month.Last()) {
      throw Error(ErrorKind::kInvalid,
                  "--month takes a month such as 201704 or 2017-04; for days use --from and --to");
    }
    request.from = FormatCompactTime(typed.first);
    request.to = FormatCompactTime(typed.last);
  }
  if (arguments.Has("--from")) {
    request.from = FormatCompactTime(ReadTimeOption(invocation, "--from").first);
  }
  if (arguments.Has("--to"))
    request.to = FormatCompactTime(ReadTimeOption(invocation, "--to").last);
  if (!request.to.empty() && request.from > request.to) {
    throw Error(ErrorKind::kInvalid, "--from is after --to");
  }
  return request;
}

std::vector<Option> RequestOptions() {
  std::vector<Option> options = PeriodOptions();
  options.insert(options.end(),
                 {{"--type", "TYPE", "Only records of this type"},
                  {"--column", "CODE", "The fields that this column code shows (default: DC, all)"},
                  {"--totals", "", "Counts and measures by record type, instead of records"},
                  {"--limit", "N", "At most this many records"},
                  {"--newest-first", "", "Reverse the order"},
                  {"--operator", "NAME", "Who asks, for the audit trail"},
                  {"--channel", "NAME", "Through what they ask, for the audit trail"}});
  return options;
}

Request ReadRequestOptions(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Request request = ReadPeriod(invocation);
  if (arguments.Has("--totals")) request.wanted = Wanted::kTotals;
  request.type = arguments.Text("--type");
  request.column = arguments.Text("--column", request.column);
  request.limit = static_cast<uint32_t>(arguments.Number("--limit", 0, 0, kMaxLimit));
  request.newest_first = arguments.Has("--newest-first");
  request.operator_name = arguments.Text("--operator");
  request.channel = arguments.Text("--channel");
  return request;
}

}  // namespace cdrstore
