#include <fcntl.h>

#include "base/utf8.h"
#include "config/config.h"
#include "ingest/ledger_lookup.h"
#include "ingest/open_rejects.h"
#include "ingest/read/chunk_reader.h"
#include "ingest/read/line_decoder.h"
#include "ingest/read/reject_file.h"
#include "record/subscriber.h"
#include "service/audit.h"
#include "service/service.h"
#include "tools/cli/intake/intake.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

// Rows of a table, or with --json objects whose keys are the headings in lower case.
class RejectListing {
 public:
  RejectListing(Invocation& invocation, const std::string& number_key,
                const std::string& number_heading, bool with_text)
      : as_json_(invocation.arguments.Has("--json")),
        number_key_(number_key),
        with_text_(with_text),
        json_(invocation.out),
        table_(invocation.out, {{"ID", Table::Align::kRight},
                                {"NAME"},
                                {"STATE"},
                                {number_heading, Table::Align::kRight},
                                {"REASON"},
                                {with_text ? "TEXT" : "FILE"}}) {}

  // `detail` is a line's text, or where the lines or the refused file are.
  void Add(const LedgerEntry& entry, uint64_t number, std::string_view reason,
           std::string_view detail) {
    if (as_json_) {
      json_.Number("id", entry.id).Text("name", entry.name).Text("state", StateName(entry.state));
      json_.Number(number_key_, number).Text("reason", reason);
      json_.Text(with_text_ ? "text" : "file", detail).EndObject();
    } else {
      table_.Add({std::to_string(entry.id), Legible(entry.name),
                  std::string(StateName(entry.state)), number == 0 ? "" : std::to_string(number),
                  Legible(reason), Legible(detail)});
    }
  }

  void Finish() { as_json_ ? json_.Finish() : table_.Flush(); }

 private:
  bool as_json_;
  std::string number_key_;
  bool with_text_;
  JsonList json_;
  Table table_;
};

void ListReasons(Invocation& invocation, const std::vector<LedgerEntry>& entries) {
  const std::filesystem::path& folder = invocation.config->ingest.rejects;
  const std::string wanted = invocation.arguments.Text("--reason");
  RejectListing listing(invocation, "lines", "LINES", false);
  for (const LedgerEntry& entry : entries) {
    if (entry.state == LoadState::kRefused && entry.note.find(wanted) != std::string::npos) {
      listing.Add(entry, 0, entry.note, (folder / entry.location).native());
    }
    for (const auto& [reason, lines] : entry.rejected_by_reason) {
      if (reason.find(wanted) == std::string::npos) continue;
      listing.Add(entry, lines, reason, (folder / entry.rejects_file).native());
    }
  }
  listing.Finish();
}

void ForEachRejectedLine(const IngestSettings& settings, const LedgerEntry& entry,
                         const std::function<void(RejectLabel, std::string_view)>& visit) {
  const Layout* layout = FindLayout(settings.layouts, entry.splitting.layout);
  const bool utf8 =
      entry.unicode || entry.exported || layout == nullptr || IsUtf8(layout->encoding);
  LineDecoder decoder(utf8 ? "" : layout->encoding);
  ChunkReader reader(Content::Open(File(settings.rejects / entry.rejects_file, O_RDONLY)),
                     {.encoding = "utf-8"});
  const auto buffer = std::make_unique<ChunkBuffer>();
  for (std::string storage; !reader.ended();) {
    for (std::string_view lines = reader.Next(*buffer); !lines.empty(); storage.clear()) {
      std::string_view line = TakeLine(lines);
      const RejectLabel label = TakeRejectLabel(line);
      decoder.Decode(line, storage);  // What cannot be decoded is shown as it is.
      visit(label, line);
    }
  }
}

void ListLines(Invocation& invocation, const std::vector<LedgerEntry>& entries) {
  const Config& config = *invocation.config;
  const std::string wanted = invocation.arguments.Text("--reason");
  const std::string number(
      NormalizeSubscriber(invocation.arguments.Text("--number"), config.storage.country_code));
  Audited audited(*invocation.service, Caller::Owner(invocation.user), "rejects",
                  {.subscriber = number});
  audited.Begin();
  RejectListing listing(invocation, "line", "LINE", true);
  for (const LedgerEntry& entry : entries) {
    if (entry.state == LoadState::kRefused && number.empty() &&
        entry.note.find(wanted) != std::string::npos) {
      listing.Add(entry, 0, entry.note, "");
    }
    if (entry.rejected == 0) continue;
    if (!FileStamp::Of(config.ingest.rejects / entry.rejects_file)) {
      invocation.err.Print("the rejected lines of file {} are gone\n", entry.id);
      continue;
    }
    ForEachRejectedLine(config.ingest, entry, [&](RejectLabel label, std::string_view text) {
      Progress{invocation.stop}.ThrowIfStopped();
      if (label.reason.find(wanted) == std::string_view::npos ||
          text.find(number) == std::string_view::npos)
        return;
      listing.Add(entry, label.number, label.reason, text);
      audited.Count(1);
    });
  }
  listing.Finish();
  audited.Finish();
}

}  // namespace

ExitCode RunRejects(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Ledger& ledger = invocation.service->store().ReadLedger();
  const std::vector<LoadId> ids = IdArguments(invocation);
  std::vector<LedgerEntry> entries = ids.empty() ? OpenRejects(ledger) : std::vector<LedgerEntry>();
  for (const LoadId id : ids) entries.push_back(RequireEntry(ledger, id));
  if (const std::string name = arguments.Text("--name"); !name.empty()) {
    std::erase_if(entries,
                  [&](const LedgerEntry& entry) { return !NameMatches(name, entry.name); });
  }
  if (!ids.empty() || arguments.Has("--lines") || arguments.Has("--number")) {
    ListLines(invocation, entries);
  } else {
    ListReasons(invocation, entries);
  }
  return ExitCode::kDone;
}

}  // namespace cdrstore
