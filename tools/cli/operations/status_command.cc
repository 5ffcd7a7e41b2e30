#include "base/text.h"
#include "server/admin/console_api.h"
#include "service/service.h"
#include "tools/cli/operations/operations_commands.h"
#include "tools/cli/table.h"

namespace cdrstore {
namespace {

std::string Span(int64_t seconds) {
  if (seconds < 120) return fmt::format("{} s", seconds);
  if (seconds < 7200) return fmt::format("{} min", seconds / 60);
  if (seconds < 2 * kSecondsPerDay) return fmt::format("{} h", seconds / 3600);
  return fmt::format("{} days", seconds / kSecondsPerDay);
}

// "3 loaded, 1 refused".
template <typename Counts, typename Name>
std::string ListCounts(const Counts& counts, const Name& name) {
  std::string list;
  for (const auto& [key, count] : counts) {
    if (count > 0) list += fmt::format("{}{} {}", list.empty() ? "" : ", ", count, name(key));
  }
  return list.empty() ? "none" : list;
}

void PrintFact(Output& out, std::string_view label, const std::string& text) {
  out.Print("{:<12}{}\n", label, Printable(text));
}

void PrintServerFacts(Output& out, const LiveStatus& live, int64_t now) {
  PrintFact(out, "Server",
            fmt::format("running for {}, {} connections", Span(now - live.started_at),
                        live.queries.open_connections));
  PrintFact(out, "Requests", ListCounts(live.queries.requests, std::identity()));
  if (!live.reload_error.empty()) PrintFact(out, "Reload", "REFUSED: " + live.reload_error);
  if (live.audit_failures > 0) {
    PrintFact(out, "Audit", fmt::format("{} lines could NOT be written", live.audit_failures));
  }
  if (const auto& copy = live.postgres) {
    const std::string lag =
        copy->lag_changes == 0 ? "up to date" : Span(copy->lag_seconds) + " behind";
    PrintFact(out, "PostgreSQL", copy->error.empty() ? lag : lag + "; FAILING: " + copy->error);
  }
}

void PrintLoadingFacts(Output& out, const Status& status, const Config& config) {
  const WatcherStats& intake = status.intake;
  const LedgerStatus& ledger = status.ledger;
  if (!intake.paused.empty()) PrintFact(out, "Loading", "PAUSED: " + intake.paused);
  std::string backlog =
      fmt::format("{} files, {}", intake.backlog_files, FormatBytes(intake.backlog_bytes));
  if (intake.oldest_waiting_since != 0) {
    backlog += ", the oldest waiting for " + Span(status.now - intake.oldest_waiting_since);
  }
  PrintFact(out, "Backlog", intake.backlog_files == 0 ? "none" : backlog);
  if (!status.store_error.empty()) return;
  PrintFact(out, "Last load",
            ledger.last_load_at == 0
                ? "never"
                : fmt::format("{}, {} ago", StoreTime(ledger.last_load_at, config),
                              Span(status.now - ledger.last_load_at)));
  PrintFact(out, "Files", ListCounts(ledger.files, StateName));
  PrintFact(out, "Rejects",
            ledger.open_rejected_lines + ledger.open_refused_files == 0
                ? "none open"
                : fmt::format("{} lines and {} files open; see `cdrstore rejects`",
                              ledger.open_rejected_lines, ledger.open_refused_files));
  PrintFact(out, "Gaps",
            ledger.gaps.empty() ? "none"
                                : fmt::format("{} files missing; see `cdrstore files --gaps`",
                                              ledger.missing_files));
}

void PrintMonthTable(Output& out, const std::vector<MonthStatus>& months) {
  constexpr auto kRight = Table::Align::kRight;
  Table table(out, {{"month"},
                    {"records", kRight},
                    {"on disk", kRight},
                    {"compression", kRight},
                    {"to pack", kRight}});
  for (const MonthStatus& month : months) {
    const bool sized = month.disk_bytes > 0 && month.text_bytes > 0;
    const double ratio = sized ? static_cast<double>(month.text_bytes) / month.disk_bytes : 0;
    table.Add({std::to_string(month.month.yyyymm), std::to_string(month.records),
               sized ? FormatBytes(month.disk_bytes) : "-",
               sized ? fmt::format("{:.1f}x", ratio) : "-", std::to_string(month.unpacked_rows)});
  }
  table.Flush();
}

void PrintStatus(Output& out, const Status& status, const Config& config) {
  if (status.live) {
    PrintServerFacts(out, *status.live, status.now);
  } else {
    PrintFact(out, "Server", "not running");
  }
  if (!status.store_error.empty()) PrintFact(out, "Store", "OUT OF REACH: " + status.store_error);
  PrintLoadingFacts(out, status, config);
  std::string disks;
  for (const DiskStatus& disk : status.disks) {
    disks += fmt::format("{}{} {}", disks.empty() ? "" : ", ", disk.folder,
                         FormatBytes(disk.free_bytes));
  }
  PrintFact(out, "Free space", disks);
  if (status.earliest_kept != Month{}) {
    PrintFact(out, "Expired", fmt::format("all before {}", status.earliest_kept.yyyymm));
  }
  if (status.months.empty()) return;
  out.Write("\n");
  PrintMonthTable(out, status.months);
}

ExitCode RunStatus(Invocation& invocation) {
  const Status status = ReadStatus(*invocation.service);
  const auto config = invocation.service->config();
  if (invocation.arguments.Has("--json")) {
    invocation.out.Write(StatusJson(status, *config) + '\n');
  } else {
    PrintStatus(invocation.out, status, *config);
  }
  return status.store_error.empty() ? ExitCode::kDone : ExitCode::kFailed;
}

}  // namespace

Command StatusCommand() {
  return {"status",
          "Show whether billing is flowing: backlog, rejects, gaps, disks and months",
          {{"--json", "", "Print JSON"}},
          RunStatus};
}

}  // namespace cdrstore
