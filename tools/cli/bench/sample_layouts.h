#pragma once

#include <string>
#include <string_view>

#include "tools/cli/bench/traffic.h"

namespace cdrstore {

// One way of writing generated events into a file.
struct SampleLayout {
  std::string_view extension;
  std::string_view header;
  void (*append)(const UsageEvent& event, std::string& out);
};

// `boss` or `csv`. Throws kInvalid for any other name.
SampleLayout FindSampleLayout(std::string_view name);

}  // namespace cdrstore
