#include "server/admin/console_guard.h"

#include <strings.h>

#include <algorithm>

#include "base/error.h"

namespace cdrstore {
namespace {

// The Host header without its port or brackets.
std::string HostName(const HttpRequest& request) {
  const std::string host = request.Header("host");
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

}  // namespace

void RequireOwnHost(const HttpRequest& request, const AdminSettings& settings) {
  const std::string name = HostName(request);
  const auto is_name = [&](const std::string& own) {
    return strcasecmp(own.c_str(), name.c_str()) == 0;
  };
  if (Network::Parse(name) || is_name("localhost") || is_name(settings.listen.host) ||
      std::any_of(settings.hosts.begin(), settings.hosts.end(), is_name)) {
    return;
  }
  throw Error(ErrorKind::kForbidden,
              "the console does not know itself by this host name; add it to admin.hosts");
}

void RequireOwnPage(const HttpRequest& request) {
  const std::string origin = request.Header("origin");
  const std::string site = request.Header("sec-fetch-site");
  const std::string host = request.Header("host");
  if ((!origin.empty() && origin != "http://" + host && origin != "https://" + host) ||
      (!site.empty() && site != "same-origin" && site != "none")) {
    throw Error(ErrorKind::kForbidden, "requests from other web pages are refused");
  }
  // No form can send this type, and no script of another page without our leave.
  if (request.method == "POST" && !request.Header("content-type").starts_with("application/json")) {
    throw Error(ErrorKind::kForbidden, "the request must be application/json");
  }
}

void RequireFitForRecords(const HttpRequest& request, const ServingSettings& settings) {
  const bool local = IsLoopback(request.peer);
  // Through a proxy, everybody seems to be local.
  const bool proxied = !IsLoopback(HostName(request)) || request.headers.contains("forwarded") ||
                       request.headers.contains("x-forwarded-for");
  if (settings.clients.empty() && (!local || proxied)) {
    throw Error(ErrorKind::kForbidden,
                "while no clients are configured, the console shows records only on localhost");
  }
  if (!settings.tls.certificate.empty() && !local) {
    throw Error(ErrorKind::kForbidden,
                "records must not cross the network unencrypted; use an SSH tunnel, or a TLS proxy "
                "on this machine");
  }
}

}  // namespace cdrstore
