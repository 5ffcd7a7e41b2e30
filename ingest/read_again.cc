#include "ingest/read_again.h"

#include "base/error.h"
#include "base/text.h"
#include "ingest/folders.h"
#include "ingest/read/file_reading.h"

namespace cdrstore {

std::optional<std::filesystem::path> FindContent(const IngestSettings& settings,
                                                 const LedgerEntry& entry) {
  const std::string& location = entry.location;
  std::vector<std::filesystem::path> places{RootOf(settings, entry) / location};
  const size_t day = location.find('/');
  if (const size_t round = location.find('/', day + 1); day > 0 && round != std::string::npos) {
    // In the order in which a file passes through them, so that a move cannot hide it.
    const std::string claim =
        ClaimFolderFor(location.substr(0, day), location.substr(day + 1, round - day - 1));
    places = {settings.directory / claim / location.substr(round + 1), settings.rejects / location,
              settings.archive / location,
              settings.archive / (location + std::string(kCompressedSuffix))};
  }
  for (const std::filesystem::path& place : places) {
    if (FileStamp::Of(place)) return place;
  }
  return std::nullopt;
}

LoadSource SourceOf(const IngestSettings& settings, const LedgerEntry& entry) {
  const auto path = FindContent(settings, entry);
  if (!path) {
    throw Error(ErrorKind::kFailed, "file {} is no longer at {}", entry.id,
                Printable((RootOf(settings, entry) / entry.location).native()));
  }
  LoadSource source{*path, entry.name, entry.splitting.layout, entry.location, entry.retry_of};
  if (entry.lines_only) source.lines_of = std::make_shared<LedgerEntry>(entry);
  return source;
}

RecordRules RulesOf(const IngestSettings& settings, const StorageSettings& storage,
                    const LedgerEntry& entry) {
  RecordRules rules = RulesFor(settings, storage, {});
  rules.only_months.emplace();
  for (const auto& [month, records] : entry.stored_by_month) rules.only_months->insert(month);
  return rules;
}

void RequireSameReading(const LedgerEntry& entry, const LedgerEntry& reading) {
  std::string fault = reading.state == LoadState::kRefused ? reading.note : "";
  if (fault.empty() && reading.hash != entry.hash) fault = "its content has changed";
  for (const auto& [month, records] : entry.stored_by_month) {
    const auto now = reading.stored_by_month.find(month);
    if (fault.empty() && (now == reading.stored_by_month.end() || now->second < records)) {
      fault = fmt::format("layout {} now finds fewer records in it", entry.splitting.layout);
    }
  }
  if (fault.empty()) return;
  throw Error(ErrorKind::kFailed, "file {} ({}) cannot be read as it was loaded: {}", entry.id,
              Printable(entry.name), fault);
}

void ReadAgain(const IngestSettings& settings, const StorageSettings& storage,
               const LedgerEntry& entry, const std::function<void(const Row&)>& visit) {
  if (entry.stored == 0) return;
  const LoadSource source = SourceOf(settings, entry);
  const RecordRules rules = RulesOf(settings, storage, entry);
  FileReading reading(source, settings, rules, {.id = entry.id, .temporary_folder = storage.path});
  reading.Work(*std::make_unique<ReadingBuffers>(), [&](std::span<const Row> rows, size_t) {
    for (const Row& row : rows) visit(row);
  });
  const LedgerEntry now = reading.Finish();
  RequireSameReading(entry, now);
  if (now.stored != entry.stored) {
    throw Error(ErrorKind::kFailed, "layout {} now finds more records in file {} than were loaded",
                entry.splitting.layout, entry.id);
  }
}

}  // namespace cdrstore
