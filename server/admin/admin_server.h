#pragma once

#include "server/admin/daily_counts.h"
#include "server/admin/http_server.h"

namespace cdrstore {

class Monitor;

// The admin address: /metrics, /healthz, /readyz and the console.
class AdminServer {
 public:
  // Listens when it returns; throws kFailed if it cannot.
  AdminServer(Service& service, Monitor& monitor);

  Address address() const { return http_.address(); }

 private:
  void Answer(const HttpRequest& request, HttpReply& reply);
  void Route(const HttpRequest& request, HttpReply& reply);
  void RouteApi(const HttpRequest& request, HttpReply& reply);

  Service& service_;
  Monitor& monitor_;
  DailyCounts daily_counts_;
  HttpServer http_;
};

}  // namespace cdrstore
