#include "tests/fuzz/fuzz_target.h"

#include <cstdlib>
#include <fstream>
#include <map>

#include "storage/pack/row_limits.h"

namespace cdrstore {
namespace {

FuzzTarget chosen_target;

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

void Expect(bool kept, std::string_view promise) {
  if (kept) return;
  fmt::print(stderr, "Not kept: {}\n", promise);
  std::abort();
}

void ExpectWithinLimits(const Row& row) {
  Expect(IsWithinLimits(row), "a row is within the limits of a record");
  // Copying it has the sanitizer check that all its bytes may be read.
  Expect(SameRecord(OwnedRow(row).row(), row), "a row can be copied");
}

// FUZZ_TARGET names the target. If FUZZ_SEEDS names a folder, its seeds are written there.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::map<std::string, FuzzTarget> targets = {{"pack", PackTarget()},
                                                     {"training", PackTrainingTarget()},
                                                     {"record", RecordTarget()},
                                                     {"frame", FrameTarget()},
                                                     {"cursor", CursorTarget()}};
  const auto target = targets.find(Environment("FUZZ_TARGET"));
  Expect(target != targets.end(), "FUZZ_TARGET is pack, training, record, frame or cursor");
  chosen_target = target->second;
  if (const std::string folder = Environment("FUZZ_SEEDS"); !folder.empty()) {
    int number = 0;
    for (const std::string& seed : chosen_target.seeds()) {
      std::ofstream file(fmt::format("{}/seed-{}", folder, ++number), std::ios::binary);
      Expect((file << seed << std::flush).good(), "the seeds can be written");
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace cdrstore
