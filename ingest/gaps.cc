#include "ingest/gaps.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"

namespace cdrstore {
namespace {

// The files of one stream, with their numbers unwound onto a line that does not wrap.
class Stream {
 public:
  void Add(const LoadSummary& load, std::string_view digits, const SequenceRule& rule) {
    const auto number = ParseInteger<int64_t>(digits);
    // Numbers that are not padded to a width do not wrap, unless the rule says where.
    constexpr size_t kShortestPadded = 3;
    constexpr size_t kLongestNumber = 15;
    if (!number || *number < 0 || digits.size() > kLongestNumber) return;
    auto last = static_cast<int64_t>(rule.last);
    if (last == 0 && digits.size() >= kShortestPadded && digits.size() == width_) {
      last = *ParseInteger<int64_t>(std::string(width_, '9'));
    }
    first_ = std::min(first_, std::min(*number, static_cast<int64_t>(rule.first)));
    int64_t step = *number - number_;
    if (cycle_ = last == 0 ? 0 : last - first_ + 1; cycle_ > 0 && !files_.empty()) {
      // A file is taken to be the one of its number that is nearest to the file before.
      if (step > cycle_ / 2) step -= cycle_;
      if (step < -cycle_ / 2) step += cycle_;
    }
    place_ += step;
    number_ = *number;
    width_ = digits.size();
    files_.push_back({place_, *number, &load});
  }

  void ListGaps(Gap gap, std::vector<Gap>& gaps) {
    std::stable_sort(files_.begin(), files_.end(), [](const Arrival& left, const Arrival& right) {
      return left.place < right.place;
    });
    for (size_t i = 1; i < files_.size(); ++i) {
      const Arrival& before = files_[i - 1];
      const Arrival& after = files_[i];
      if (after.place - before.place < 2) continue;
      const bool wraps = after.number <= before.number;
      gap.first = wraps && before.number + 1 >= first_ + cycle_ ? first_ : before.number + 1;
      gap.last = wraps && after.number == first_ ? first_ + cycle_ - 1 : after.number - 1;
      gap.missing = after.place - before.place - 1;
      gap.after = before.load->name;
      gap.before = after.load->name;
      gap.noticed_at = std::max(before.load->committed_at, after.load->committed_at);
      gaps.push_back(gap);
    }
  }

 private:
  struct Arrival {
    int64_t place;
    int64_t number;
    const LoadSummary* load;
  };

  std::vector<Arrival> files_;
  int64_t first_ = INT64_MAX;
  int64_t cycle_ = 0;
  int64_t place_ = 0;  // Of the file that came last, as are the next two.
  int64_t number_ = 0;
  size_t width_ = 0;
};

std::map<std::string, Stream> StreamsOf(const Layout& layout, std::span<const Layout> layouts,
                                        const std::vector<LoadSummary>& loads) {
  const RE2 pattern(layout.sequence.pattern);
  const std::map<std::string, int>& names = pattern.NamedCapturingGroups();
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  const auto group = [&](const std::string& name) {
    const auto found = names.find(name);
    if (found == names.end()) return std::string_view();
    return std::string_view(groups[found->second].data(), groups[found->second].size());
  };
  const bool sees_folders = layout.sequence.pattern.find('/') != std::string::npos;
  std::map<std::string, Stream> streams;
  for (const LoadSummary& load : loads) {
    const size_t start = sees_folders ? 0 : load.name.rfind('/') + 1;
    const std::string_view name = load.name.substr(start);
    if (pattern.Match(name, 0, name.size(), RE2::UNANCHORED, groups.data(),
                      static_cast<int>(groups.size())) &&
        MatchLayout(layouts, load.name) == &layout) {
      streams[std::string(group("stream"))].Add(load, group("number"), layout.sequence);
    }
  }
  return streams;
}

}  // namespace

std::vector<Gap> FindGaps(const Ledger& ledger, std::span<const Layout> layouts, int64_t since) {
  std::optional<std::vector<LoadSummary>> loads;
  std::vector<Gap> gaps;
  for (const Layout& layout : layouts) {
    if (layout.sequence.pattern.empty()) continue;
    if (!loads) {
      loads = ledger.Summaries([&](const LoadSummary& load) {
        return load.committed_at >= since && load.retry_of == 0;
      });
    }
    for (auto& [name, stream] : StreamsOf(layout, layouts, *loads)) {
      stream.ListGaps({layout.name, name}, gaps);
    }
  }
  return gaps;
}

}  // namespace cdrstore
