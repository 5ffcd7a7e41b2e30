#include "storage/rocksdb/witness.h"

#include <fcntl.h>
#include <unistd.h>

#include <tuple>

#include "base/bytes.h"

namespace cdrstore {
namespace {

constexpr std::string_view kWitnessName = "witness";

}  // namespace

uint64_t ReadWitness(const std::filesystem::path& store) {
  if (!std::filesystem::exists(store / kWitnessName)) return 0;
  const std::string bytes = ReadFile(store / kWitnessName);
  if (bytes.size() != 16) return 0;
  ByteReader in(bytes);
  const uint64_t writes = in.Ordered();
  return in.Ordered() == ~writes ? writes : 0;
}

File OpenWitness(const std::filesystem::path& store) {
  return {store / kWitnessName, O_WRONLY | O_CREAT};
}

void WriteWitness(const File& witness, uint64_t writes) {
  std::string bytes;
  AppendOrdered(bytes, writes);
  AppendOrdered(bytes, ~writes);
  std::ignore = pwrite(witness.descriptor(), bytes.data(), bytes.size(), 0);
}

}  // namespace cdrstore
