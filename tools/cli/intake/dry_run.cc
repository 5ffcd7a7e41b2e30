#include "base/progress.h"
#include "base/utf8.h"
#include "config/config.h"
#include "ingest/read/file_reading.h"
#include "tools/cli/intake/intake.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

constexpr size_t kRecordsShown = 10;
constexpr size_t kRejectsShown = 20;
constexpr size_t kBytesShown = 400;

void PrintFormat(Output& out, const FileFormat& format, const LedgerEntry& entry) {
  const Splitting& splitting = format.splitting;
  if (splitting.layout.empty()) return;
  out.Print("layout {}{}: delimiter '{}', encoding {}\n", Legible(splitting.layout),
            format.exported ? " (an export)" : "", Legible(splitting.delimiter),
            entry.unicode             ? "Unicode"
            : format.encoding.empty() ? "utf-8"
                                      : format.encoding);
  std::string names;
  for (const std::string& name : splitting.header) names += (names.empty() ? "" : ", ") + name;
  if (!names.empty()) out.Print("header: {}\n", Legible(names));
}

// Returns whether all of it would be stored.
bool PreviewFile(Invocation& invocation, const LoadSource& source, ReadingBuffers& buffers) {
  const Config& config = *invocation.config;
  const RecordRules rules = RulesFor(config.ingest, config.storage, {});
  std::vector<std::vector<std::string>> records;
  std::vector<std::vector<std::string>> rejects;
  const auto on_rejects = [&](const std::vector<RejectedLine>& lines) {
    for (size_t i = 0; i < lines.size() && rejects.size() < kRejectsShown; ++i) {
      rejects.push_back({std::to_string(lines[i].number), std::string(lines[i].reason),
                         Legible(lines[i].text.substr(0, kBytesShown))});
    }
  };
  FileReading reading(
      source, config.ingest, rules,
      {.temporary_folder = std::filesystem::temp_directory_path(), .on_rejects = on_rejects});
  reading.Work(buffers, [&](std::span<const Row> rows, size_t) {
    Progress{invocation.stop}.ThrowIfStopped();
    for (const Row& row : rows.first(std::min(rows.size(), kRecordsShown - records.size()))) {
      records.push_back({std::string(row.subscriber), FormatTime(row.time), std::string(row.type),
                         std::string(row.text)});
    }
  });
  const LedgerEntry entry = reading.Finish();

  Output& out = invocation.out;
  out.Print("{}\n", Legible(source.name));
  PrintFormat(out, reading.input().format(), entry);
  if (entry.state == LoadState::kRefused) {
    out.Print("would be refused: {}\n", Legible(entry.note));
    records.clear();
  } else {
    out.Print("{} read: {} to store, {} duplicate, {} rejected\n", entry.read, entry.stored,
              entry.duplicate, entry.rejected);
  }
  for (const auto& [month, count] : entry.stored_by_month)
    out.Print("{}: {}\n", month.TableName(), count);
  for (const auto& [reason, count] : entry.rejected_by_reason)
    out.Print("{} rejected: {}\n", count, reason);
  const auto print = [&](std::vector<Table::Column> columns,
                         std::vector<std::vector<std::string>>& rows) {
    if (rows.empty()) return;
    out.Write("\n");
    Table table(out, std::move(columns));
    for (auto& row : rows) table.Add(std::move(row));
    table.Flush();
  };
  print({{"SUBSCRIBER"}, {"TIME"}, {"TYPE"}, {"RECORD"}}, records);
  print({{"LINE", Table::Align::kRight}, {"REJECTED BECAUSE"}, {"TEXT"}}, rejects);
  return entry.state == LoadState::kLoaded && entry.rejected == 0;
}

}  // namespace

ExitCode RunDryLoad(Invocation& invocation, std::span<const LoadSource> sources) {
  const auto buffers = std::make_unique<ReadingBuffers>();
  bool clean = true;
  for (const LoadSource& source : sources) {
    if (&source != sources.data()) invocation.out.Write("\n");
    clean = PreviewFile(invocation, source, *buffers) && clean;
  }
  return clean ? ExitCode::kDone : ExitCode::kRejects;
}

}  // namespace cdrstore
