#include "service/admission.h"

#include <algorithm>

#include "base/utf8.h"
#include "record/subscriber.h"
#include "record/time_parser.h"
#include "service/access.h"
#include "service/service.h"
#include "storage/retention.h"

namespace cdrstore {
namespace {

const ColumnCode* AdmitColumn(const ServingSettings& settings, const ClientSettings* client,
                              const Request& request) {
  const ColumnCode* column = settings.FindColumnCode(request.column);
  if (column == nullptr && request.column != kWholeRecord) {
    throw Error(ErrorKind::kUnknownColumn, "unknown column code {}", Legible(request.column));
  }
  if (client != nullptr && std::ranges::count(client->column_codes, request.column) == 0) {
    throw Error(ErrorKind::kForbidden, "client {} may not use the column code {}", client->name,
                request.column);
  }
  if (column != nullptr && !column->shows_type && !request.type.empty()) {
    throw Error(ErrorKind::kForbidden,
                "column code {} does not show the record type, so type must be blank",
                column->code);
  }
  return column;
}

WallTime ReadBound(std::string_view name, const std::string& text, WallTime if_blank) {
  if (text.empty()) return if_blank;
  if (const auto time = ParseCompactTime(text)) return *time;
  throw Error(ErrorKind::kInvalid, "{} is '{}', which is not a time as YYYYMMDDhhmmss", name,
              Legible(text));
}

SubscriberRange ReadRange(const Request& request) {
  if (!IsValidSubscriber(request.subscriber)) {
    throw Error(ErrorKind::kInvalid,
                "the subscriber must be 1 to {} bytes of text with no control character",
                kMaxSubscriberBytes);
  }
  if (request.type.size() > kMaxTypeBytes || HasControlCharacter(request.type)) {
    throw Error(ErrorKind::kInvalid,
                "the type must be at most {} bytes of text with no control character",
                kMaxTypeBytes);
  }
  SubscriberRange range{request.subscriber, ReadBound("from", request.from, kEarliestTime),
                        ReadBound("to", request.to, kLatestTime),
                        request.newest_first ? Order::kNewestFirst : Order::kOldestFirst};
  if (range.from > range.to) {
    throw Error(ErrorKind::kInvalid, "from ({}) is after to ({})", request.from, request.to);
  }
  return range;
}

// Starts an open range at `first`. False if the request asks for anything earlier.
bool StartNoEarlierThan(Month first, const Request& request, SubscriberRange& range) {
  const WallTime start = first.First();
  if (request.from.empty()) range.from = std::max(range.from, start);
  return range.from >= start && range.to >= start;
}

}  // namespace

Admission Admit(Service& service, const Config& config, const Caller& caller,
                const Request& request) {
  const ClientSettings* client = Identify(config.serving, caller);
  if (client != nullptr) service.rate_limiter().Take(*client);
  Admission admission{AdmitColumn(config.serving, client, request), ReadRange(request)};

  if (client != nullptr && client->months) {
    const WallTime now = TimeParser(config.storage.time_zone).FromUnix(UnixNow());
    const Month first = Month::Of(now).Plus(-*client->months);
    if (!StartNoEarlierThan(first, request, admission.range)) {
      throw Error(ErrorKind::kForbidden, "client {} may not see months before {}", client->name,
                  first.yyyymm);
    }
  }

  admission.snapshot = service.store().TakeSnapshot();
  const Month asked = Month::Of(request.from.empty() ? admission.range.to : admission.range.from);
  const Month kept = EarliestKept(service.store(), *admission.snapshot.loads, asked);
  if (!StartNoEarlierThan(kept, request, admission.range)) {
    throw Error(ErrorKind::kExpired,
                "the range reaches into an expired month; the earliest kept is {}", kept.yyyymm);
  }
  return admission;
}

}  // namespace cdrstore
