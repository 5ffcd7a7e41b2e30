#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/messages.h"
#include "service/views.h"

namespace cdrstore {

struct Config;

// Splits the lines of a server, which do not say what layout they are in, by the layouts and column
// codes of the local configuration. Fields that it cannot name for certain get their numbers.
class RemoteFields {
 public:
  RemoteFields(const Config& config, const Request& request);

  std::vector<NamedField> Of(std::string_view line);

 private:
  struct Candidate {
    const Layout* layout;
    Splitting splitting;
    FieldSplitter splitter;
  };

  const Config& config_;
  std::string subscriber_;
  bool whole_records_;
  std::vector<FieldRef> picked_;  // If the column code always shows the same fields.
  std::vector<Candidate> candidates_;
  Views views_;
};

}  // namespace cdrstore
