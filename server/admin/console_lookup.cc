#include <boost/json/serialize.hpp>

#include "record/time_parser.h"
#include "server/admin/console_api.h"
#include "server/admin/console_guard.h"
#include "service/access.h"
#include "service/audit.h"
#include "service/field_columns.h"
#include "service/reading.h"
#include "service/service.h"

namespace cdrstore {
namespace {

constexpr uint32_t kRecordsOnAPage = 50;
constexpr size_t kCsvChunkBytes = 64 << 10;

struct Lookup {
  Caller caller;
  Request request;
};

Lookup ReadLookup(Service& service, const HttpRequest& http) {
  const auto config = service.config();
  auto body = ParseApiBody(http);
  Lookup lookup{Caller::Remote("console", http.peer),
                {.subscriber = body["subscriber"],
                 .type = body["type"],
                 .newest_first = body["order"] == "newest",
                 .operator_name = body["operator"],
                 .channel = "console",
                 .cursor = body["cursor"]}};
  Request& request = lookup.request;
  if (!body["column"].empty()) request.column = body["column"];
  try {
    RequireFitForRecords(http, config->serving);
    const std::string& zone = config->storage.time_zone;
    if (!body["from"].empty()) {
      request.from = FormatCompactTime(ParseTypedTime(body["from"], zone).first);
    }
    if (!body["to"].empty()) request.to = FormatCompactTime(ParseTypedTime(body["to"], zone).last);
  } catch (const Error& error) {
    Audited(service, lookup.caller, "query", request).Fail(error);
    throw;
  }
  if (!body["client"].empty()) Authenticate(service, lookup.caller, body["client"], body["secret"]);
  return lookup;
}

boost::json::array Pair(std::string_view name, std::string_view value) { return {name, value}; }

}  // namespace

std::string RecordsJson(Service& service, const HttpRequest& request) {
  Lookup lookup = ReadLookup(service, request);
  lookup.request.limit = kRecordsOnAPage;
  Reading reading(service, lookup.caller, lookup.request);
  boost::json::array records;
  const Done done = reading.ReadAll([&](std::string_view /*line*/) {
    boost::json::array fields;
    for (const NamedField& field : reading.Fields())
      fields.push_back(Pair(field.name, field.value));
    records.push_back(std::move(fields));
  });
  return serialize(boost::json::object{{"records", std::move(records)}, {"cursor", done.cursor}});
}

std::string TotalsJson(Service& service, const HttpRequest& request) {
  Lookup lookup = ReadLookup(service, request);
  lookup.request.wanted = Wanted::kTotals;
  boost::json::array totals;
  Reading(service, lookup.caller, lookup.request).ReadAll([&](std::string_view line) {
    const TotalsLine total = ParseTotalsLine(line);
    boost::json::array values;
    for (const auto& [name, value] : total.values) values.push_back(Pair(name, value));
    totals.push_back({{"type", total.type}, {"count", total.count}, {"values", std::move(values)}});
  });
  return serialize(totals);
}

void SendRecordsCsv(Service& service, const HttpRequest& request, HttpReply& reply) {
  const Lookup lookup = ReadLookup(service, request);
  Reading reading(service, lookup.caller, lookup.request);
  FieldColumns columns;
  reading.ReadAll([&](std::string_view /*line*/) { columns.Add(reading.Fields()); });
  reply.Begin("text/csv; charset=utf-8");
  std::string csv;
  columns.WriteCsv([&](std::string_view more) {
    csv += more;
    if (csv.size() >= kCsvChunkBytes) reply.Write(std::exchange(csv, {}));
  });
  reply.Write(csv);
  reply.End();
}

}  // namespace cdrstore
