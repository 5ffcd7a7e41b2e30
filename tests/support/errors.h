#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace cdrstore {

// Matches a callable that throws an Error of `kind` whose message holds `fragment`.
inline auto Fails(ErrorKind kind, const std::string& fragment = "") {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::kind, kind),
                     testing::Property(&Error::what, testing::HasSubstr(fragment))));
}

}  // namespace cdrstore
