#pragma once

#include "protocol/messages.h"
#include "service/caller.h"
#include "storage/scan.h"

namespace cdrstore {

struct ColumnCode;
struct Config;
class Service;

// What a request may read.
struct Admission {
  const ColumnCode* column = nullptr;  // Null for the whole record.
  SubscriberRange range;
  Snapshot snapshot;
};

// Applies every rule of access, validity and retention to a request whose subscriber is
// normalised, and throws the first that it breaks. The result points into `config`.
Admission Admit(Service& service, const Config& config, const Caller& caller,
                const Request& request);

}  // namespace cdrstore
