#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "record/wall_time.h"

// A pack is stored under the row key of its last row, behind the id of its run:
//
//   run (8) | reversed subscriber | 0x00 | time (5) | tie (4) | continues (1)
//
// So the first key at or after a row's is that of the pack that would hold it. Numbers are
// big-endian. `tie` tells apart packs that end in one second, and `continues` says whether the
// subscriber has rows in the next pack.
namespace cdrstore {

// Before every key of the run, and after every key of the runs before it.
std::string RunStartKey(uint64_t run);
uint64_t RunOfKey(std::string_view key);

// Before the keys of all packs that end at or after this subscriber and time.
std::string SeekKey(uint64_t run, std::string_view subscriber, WallTime time);

void AppendKeyTail(std::string& seek_key, uint32_t tie, bool continues);
bool SubscriberContinues(std::string_view key);

}  // namespace cdrstore
