#pragma once

#include "config/operations_settings.h"
#include "config/serving_settings.h"
#include "server/admin/http_server.h"

// What keeps other web pages and the network away from the console. Each throws kForbidden.
namespace cdrstore {

// A page whose own name was pointed at our address (DNS rebinding) counts as same-origin in a
// browser, and gives itself away only by that name.
void RequireOwnHost(const HttpRequest& request, const AdminSettings& settings);

// Refuses what a browser sends on behalf of another page.
void RequireOwnPage(const HttpRequest& request);

// Records stay on this machine unless clients must log in, and never cross the network in the
// clear while the protocol is behind TLS.
void RequireFitForRecords(const HttpRequest& request, const ServingSettings& settings);

}  // namespace cdrstore
