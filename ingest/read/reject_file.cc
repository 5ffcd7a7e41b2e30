#include "ingest/read/reject_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/read/reject_reasons.h"
#include "record/row.h"

namespace cdrstore {
namespace {

constexpr std::string_view kRejectedMark = "\trejected: ";
constexpr reject::Reason kSeenFromNeighbours[] = {reject::kCutOff, reject::kGlued};

std::string WithChecksum(std::string_view reason, std::string_view text) {
  return fmt::format("{} #{:08x}", reason, static_cast<uint32_t>(Fingerprint(text)));
}

}  // namespace

void AppendRejectedLine(std::string& out, const RejectedLine& line) {
  out.append(std::to_string(line.number)).append(kRejectedMark);
  if (std::count(std::begin(kSeenFromNeighbours), std::end(kSeenFromNeighbours), line.reason) > 0) {
    out += WithChecksum(line.reason, line.text);
  } else {
    out += line.reason;
  }
  out += '\t';
  std::replace_copy(line.text.begin(), line.text.end(), std::back_inserter(out), '\n', '\r');
  out += '\n';
}

RejectLabel TakeRejectLabel(std::string_view& line) {
  const size_t mark = line.find(kRejectedMark);
  if (mark == std::string_view::npos) return {};
  const size_t start = mark + kRejectedMark.size();
  const size_t end = line.find('\t', start);
  const auto number = ParseInteger<uint64_t>(line.substr(0, mark));
  if (!number || end == std::string_view::npos) return {};
  RejectLabel label{*number, line.substr(start, end - start)};
  line.remove_prefix(end + 1);
  for (const reject::Reason reason : kSeenFromNeighbours) {
    if (!label.reason.starts_with(reason)) continue;
    if (label.reason == WithChecksum(reason, line)) label.unmended = reason;
    label.reason = reason;
  }
  return label;
}

}  // namespace cdrstore
