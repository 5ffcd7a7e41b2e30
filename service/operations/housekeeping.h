#pragma once

#include <filesystem>

namespace cdrstore {

class Service;
struct StorageSettings;

// What every owner of a store does once it is open, before it commits anything: keeps the journal,
// applies retention, and clears up after a backup that was killed.
void BeginHousekeeping(Service& service);

// Where a running backup keeps its view of the store.
std::filesystem::path CheckpointFolder(const StorageSettings& settings);

}  // namespace cdrstore
