#pragma once

#include <cstdint>
#include <filesystem>

#include "base/file.h"

// RocksDB takes a log that was cut short for one that a crash interrupted, and opens without its
// last writes. The witness is a file beside it with the count of writes that were committed. It is
// written after each one and never synced: a stale count is harmless, and a higher one is damage.
namespace cdrstore {

// 0 if there is none, or it is unreadable.
uint64_t ReadWitness(const std::filesystem::path& store);

File OpenWitness(const std::filesystem::path& store);
// Cannot fail: the write that it tells of is already committed.
void WriteWitness(const File& witness, uint64_t writes);

}  // namespace cdrstore
