#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "record/row.h"

namespace cdrstore {

struct FuzzTarget {
  // Sound inputs to start from, made by our own encoders.
  std::vector<std::string> (*seeds)();
  // An exception that escapes is a finding, like a crash.
  void (*run)(std::string_view input);
};

FuzzTarget PackTarget();
FuzzTarget PackTrainingTarget();
FuzzTarget RecordTarget();
FuzzTarget FrameTarget();
FuzzTarget CursorTarget();

// Aborts, naming the promise, unless it is kept.
void Expect(bool kept, std::string_view promise);

void ExpectWithinLimits(const Row& row);

// Runs `action`, which may refuse its input with an Error of this kind but no other.
template <typename Action>
void MayFail(ErrorKind kind, Action action) {
  try {
    action();
  } catch (const Error& error) {
    Expect(error.kind() == kind, error.what());
  }
}

}  // namespace cdrstore
