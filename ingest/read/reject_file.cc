#include "ingest/read/reject_file.h"

#include <algorithm>

#include "base/text.h"

namespace cdrstore {

void AppendRejectedLine(std::string& out, const RejectedLine& line) {
  out.append(std::to_string(line.number)).append("\trejected: ").append(line.reason);
  out += '\t';
  std::replace_copy(line.text.begin(), line.text.end(), std::back_inserter(out), '\n', '\r');
  out += '\n';
}

RejectLabel TakeRejectLabel(std::string_view& line) {
  constexpr std::string_view kMark = "\trejected: ";
  const size_t mark = line.find(kMark);
  if (mark == std::string_view::npos) return {};
  const size_t start = mark + kMark.size();
  const size_t end = line.find('\t', start);
  const auto number = ParseInteger<uint64_t>(line.substr(0, mark));
  if (!number || end == std::string_view::npos) return {};
  const RejectLabel label{*number, line.substr(start, end - start)};
  line.remove_prefix(end + 1);
  return label;
}

}  // namespace cdrstore
