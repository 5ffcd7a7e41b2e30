#include "storage/ledger_entry.h"

#include <algorithm>
#include <array>

namespace cdrstore {
namespace {

constexpr std::array<std::string_view, 5> kStateNames = {"loaded", "repeat", "refused", "withdrawn",
                                                         "replaced"};

}  // namespace

std::string_view StateName(LoadState state) { return kStateNames.at(static_cast<size_t>(state)); }

std::optional<LoadState> ParseState(std::string_view name) {
  const auto* found = std::find(kStateNames.begin(), kStateNames.end(), name);
  if (found == kStateNames.end()) return std::nullopt;
  return static_cast<LoadState>(found - kStateNames.begin());
}

}  // namespace cdrstore
