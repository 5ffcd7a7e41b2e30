#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "record/wall_time.h"

// Expiry cannot be undone, so "the current month" is never taken from the clock alone, nor from
// the records alone.
namespace cdrstore {

class LoadTable;
class Store;

// The newest month that holds records and that the clock has reached. A month after the one in
// which the store was `created` must also hold more than a stray share of records.
std::optional<Month> CurrentMonth(const std::map<Month, uint64_t>& stored, Month clock,
                                  Month created);
std::optional<Month> CurrentMonth(Store& store);

// Records of earlier months are rejected. Month{} if there is no such limit.
Month OldestMonthAccepted(Store& store);

// The earliest month that a period which reaches back to `asked` may start in. A month whose
// records are rejected as expired is so even if it never had any to drop.
Month EarliestKept(Store& store, const LoadTable& loads, Month asked);

// Expires the months that storage.retention_months no longer keeps.
void ApplyRetention(Store& store);

}  // namespace cdrstore
