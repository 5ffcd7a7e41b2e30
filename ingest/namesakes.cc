#include "ingest/namesakes.h"

#include <fcntl.h>

#include "ingest/ledger_lookup.h"
#include "ingest/read_again.h"

namespace cdrstore {
namespace {

constexpr size_t kMostNamesakes = 8;

bool StartsWith(const LedgerEntry& whole, const LedgerEntry& part, const IngestSettings& settings) {
  const auto path = FindContent(settings, whole);
  if (!path) return false;
  try {
    ChunkReader reader(Content::Open(File(*path, O_RDONLY | O_NONBLOCK)),
                       {.encoding = "utf-8", .prefixes = {part.content_bytes}});
    const auto buffer = std::make_unique<ChunkBuffer>();
    while (reader.prefix_hashes().empty() && !reader.ended()) reader.Next(*buffer);
    return !reader.prefix_hashes().empty() && reader.prefix_hashes().begin()->second == part.hash;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFailed) throw;
    return false;
  }
}

}  // namespace

Namesakes::Namesakes(const Ledger& ledger, std::span<RoundFile> files) {
  std::set<LoadId> wanted;
  for (const RoundFile& file : files) {
    if (ids_.contains(file.source->name)) continue;
    std::vector<LoadId>& ids = ids_[file.source->name];
    const std::vector<LoadSummary> loads = ledger.WithName(file.source->name);
    size_t loaded = 0;
    size_t removed = 0;
    for (auto load = loads.rbegin(); load != loads.rend(); ++load) {
      if (load->state == LoadState::kRepeat || load->state == LoadState::kRefused) continue;
      if (++(load->state == LoadState::kLoaded ? loaded : removed) <= kMostNamesakes)
        ids.push_back(load->id);
    }
    wanted.insert(ids.begin(), ids.end());
  }
  entries_ = FindEntries(ledger, wanted);
  for (RoundFile& file : files) {
    for (const LoadId id : ids_[file.source->name])
      file.prefixes.push_back(entries_[id].content_bytes);
  }
}

Candidate Namesakes::Compare(RoundFile& file, const IngestSettings& settings) const {
  const std::vector<LoadId>& ids = ids_.at(file.source->name);
  const Layout* layout = FindLayout(settings.layouts, file.entry.splitting.layout);
  Candidate candidate{.entry = file.entry};
  for (const LoadId id : ids) {
    const LedgerEntry& earlier = entries_.at(id);
    if (candidate.newest_compared == 0 && earlier.state == LoadState::kLoaded)
      candidate.newest_compared = id;
    if (candidate.twin == nullptr && !file.entry.lines_only && earlier.stored > 0 &&
        earlier.stored == file.entry.stored && earlier.records_hash == file.entry.records_hash) {
      candidate.twin = &earlier;
    }
  }
  if (layout != nullptr && !file.entry.exported) candidate.same_name = layout->same_name;
  if (file.entry.state != LoadState::kLoaded || file.entry.lines_only) return candidate;
  for (const LoadId id : ids) {
    const LedgerEntry& earlier = entries_.at(id);
    if (earlier.lines_only || earlier.state != LoadState::kLoaded) continue;
    const auto prefix = file.prefix_hashes.find(earlier.content_bytes);
    if (prefix != file.prefix_hashes.end() && prefix->second == earlier.hash) {
      // The very same file, which stored nothing then, is replaced as well.
      candidate.extended.push_back(&earlier);
    } else if (file.ends_mid_line && earlier.content_bytes > file.entry.content_bytes &&
               earlier.stored > 0 && StartsWith(earlier, file.entry, settings)) {
      HoldNoRecords(candidate.entry, LoadState::kRefused, id,
                    fmt::format("it is the start of file {}, cut off in a line", id));
      break;
    }
  }
  return candidate;
}

}  // namespace cdrstore
