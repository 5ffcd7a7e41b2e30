#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "storage/store.h"

// The journal is a copy of the store's log, kept beside the archive. With the archived files it
// rebuilds whatever came after a backup. Each change is one frame:
//
//   LENGTH  the serialised Change  LENGTH  XXH3-64 of the change      (numbers: 8 bytes,
//   big-endian)
namespace cdrstore {

struct Config;

// Tells stores apart. A restored store keeps it.
std::string StoreId(const Store& store);

// Tells apart two changes of one number, which a store has after it was restored without replay.
// Blind to the counts of entries, which a replay under a corrected layout may alter.
uint64_t ChangeMark(const Change& change);
// The mark of the store's change `number`, or 0 if it has none.
uint64_t ChangeMark(const Ledger& ledger, uint64_t number);

std::filesystem::path JournalPath(const Config& config, const Store& store);

// Brings the journal up to date, now and after every commit. A failure is logged and made good
// at the next commit. A journal of another history is set aside at a commit, never overwritten.
void KeepJournal(Store& store, const std::filesystem::path& path);

// How many of the store's changes the journal lacks: all of them if it cannot be read.
uint64_t JournalLag(const Config& config, Store& store);

// Visits the changes in order. A last frame that a crash cut short is left out; any other damage
// throws kDamaged. Returns the bytes of the whole frames.
uint64_t ReadJournal(const std::filesystem::path& path, const std::function<void(Change)>& visit);

}  // namespace cdrstore
