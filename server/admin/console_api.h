#pragma once

#include <deque>
#include <string>

#include "server/admin/daily_counts.h"
#include "server/admin/http_server.h"
#include "server/admin/monitor.h"

// What the console's scripts ask for. A request's body is a JSON object of strings.
namespace cdrstore {

// Also what `status --json` prints.
std::string StatusJson(const Status& status, const Config& config);
std::string HistoryJson(const std::deque<Sample>& history);

// {month}
std::string DaysJson(DailyCounts& counts, const HttpRequest& request);
// {name, state, skip}: a page of the ledger, newest first.
std::string FilesJson(Service& service, const HttpRequest& request);
std::string RejectsJson(Service& service);

// {subscriber, from, to, type, column, order, cursor, client, secret, operator}. These go through
// Reading, and so through the access rules and the audit trail.
std::string RecordsJson(Service& service, const HttpRequest& request);
std::string TotalsJson(Service& service, const HttpRequest& request);
void SendRecordsCsv(Service& service, const HttpRequest& request, HttpReply& reply);

// A member that is absent reads as empty. Throws kInvalid.
std::map<std::string, std::string> ParseApiBody(const HttpRequest& request);

}  // namespace cdrstore
