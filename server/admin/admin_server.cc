#include "server/admin/admin_server.h"

#include "protocol/error_codes.h"
#include "server/admin/console_api.h"
#include "server/admin/console_files.h"
#include "server/admin/console_guard.h"
#include "server/admin/monitor.h"
#include "service/service.h"

namespace cdrstore {
namespace {

constexpr std::string_view kPlainText = "text/plain; charset=utf-8";

// The protocol's codes are HTTP's.
int HttpStatus(const std::exception& error) {
  return std::stoi(std::string(ErrorCode(error).substr(1)));
}

}  // namespace

AdminServer::AdminServer(Service& service, Monitor& monitor)
    : service_(service),
      monitor_(monitor),
      daily_counts_(service),
      http_(service.config()->operations.admin.listen,
            [this](const HttpRequest& request, HttpReply& reply) { Answer(request, reply); }) {}

void AdminServer::Answer(const HttpRequest& request, HttpReply& reply) {
  try {
    Route(request, reply);
  } catch (const std::exception& error) {
    if (!reply.begun()) reply.Send(HttpStatus(error), kPlainText, std::string(error.what()) + '\n');
  }
}

void AdminServer::Route(const HttpRequest& request, HttpReply& reply) {
  const std::string& path = request.path;
  const bool is_api = path.starts_with("/api/");
  if (request.method != "GET" && (request.method != "POST" || !is_api)) {
    return reply.Send(405, kPlainText, "this method is not allowed here\n");
  }
  // Scrapers and probes come under any host name, and are told nothing private.
  if (path == "/healthz") return reply.Send(200, kPlainText, "ok\n");
  if (path == "/readyz") {
    const std::string reason = monitor_.WhyNotReady();
    return reply.Send(reason.empty() ? 200 : 503, kPlainText,
                      (reason.empty() ? "ready" : reason) + '\n');
  }
  if (path == "/metrics") {
    return reply.Send(200, "text/plain; version=0.0.4; charset=utf-8",
                      FormatMetrics(monitor_.Read()));
  }
  RequireOwnHost(request, service_.config()->operations.admin);
  if (is_api) return RouteApi(request, reply);
  const std::optional<ConsoleFile> file = FindConsoleFile(path == "/" ? "/index.html" : path);
  if (!file) return reply.Send(404, kPlainText, "not found\n");
  reply.Send(200, file->content_type, file->content);
}

void AdminServer::RouteApi(const HttpRequest& request, HttpReply& reply) {
  RequireOwnPage(request);
  const auto send = [&](const std::string& json) { reply.Send(200, "application/json", json); };
  const std::string& path = request.path;
  if (path == "/api/status") return send(StatusJson(monitor_.Read(), *service_.config()));
  if (path == "/api/history") return send(HistoryJson(monitor_.History()));
  if (path == "/api/rejects") return send(RejectsJson(service_));
  if (request.method == "POST") {
    if (path == "/api/days") return send(DaysJson(daily_counts_, request));
    if (path == "/api/files") return send(FilesJson(service_, request));
    if (path == "/api/records") return send(RecordsJson(service_, request));
    if (path == "/api/totals") return send(TotalsJson(service_, request));
    if (path == "/api/csv") return SendRecordsCsv(service_, request, reply);
  }
  reply.Send(404, kPlainText, "not found\n");
}

}  // namespace cdrstore
