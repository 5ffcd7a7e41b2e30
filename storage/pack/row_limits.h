#pragma once

#include "record/row.h"

namespace cdrstore {

// What the users of a decoder rely on, and so what an encoder may be given.
inline bool IsWithinLimits(const Row& row) {
  return !row.subscriber.empty() && row.subscriber.size() <= kMaxSubscriberBytes &&
         row.type.size() <= kMaxTypeBytes && row.text.size() <= kMaxRecordBytes &&
         row.time >= kEarliestTime && row.time <= kLatestTime;
}

}  // namespace cdrstore
