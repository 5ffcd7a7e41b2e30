#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "base/utf8.h"
#include "ingest/open_rejects.h"
#include "server/admin/console_api.h"
#include "service/service.h"

namespace cdrstore {
namespace {

namespace json = boost::json;

constexpr size_t kFilesOnAPage = 25;
constexpr size_t kMostGapsAndRejects = 200;

json::object IntakeObject(const WatcherStats& intake) {
  return {{"backlog_files", intake.backlog_files},
          {"backlog_bytes", intake.backlog_bytes},
          {"oldest_waiting_since", intake.oldest_waiting_since},
          {"paused", Legible(intake.paused)}};
}

json::object LedgerObject(const LedgerStatus& ledger) {
  json::object files;
  for (const auto& [state, count] : ledger.files) files[StateName(state)] = count;
  json::array gaps;
  for (const Gap& gap :
       std::span(ledger.gaps).last(std::min(ledger.gaps.size(), kMostGapsAndRejects))) {
    gaps.push_back({{"layout", gap.layout},
                    {"stream", Legible(gap.stream)},
                    {"first", gap.first},
                    {"last", gap.last},
                    {"missing", gap.missing},
                    {"after", Legible(gap.after)},
                    {"before", Legible(gap.before)}});
  }
  return {{"files", std::move(files)},
          {"last_load_at", ledger.last_load_at},
          {"open_rejected_lines", ledger.open_rejected_lines},
          {"open_refused_files", ledger.open_refused_files},
          {"missing_files", ledger.missing_files},
          {"gaps", std::move(gaps)}};
}

json::object LiveObject(const LiveStatus& live) {
  json::object requests;
  for (const auto& [outcome, count] : live.queries.requests) requests[outcome] = count;
  json::value postgres;
  if (live.postgres) {
    postgres = {{"error", Legible(live.postgres->error)},
                {"lag_changes", live.postgres->lag_changes},
                {"lag_seconds", live.postgres->lag_seconds}};
  }
  return {{"started_at", live.started_at},
          {"answering", live.answering},
          {"connections", live.queries.open_connections},
          {"requests", std::move(requests)},
          {"audit_failures", live.audit_failures},
          {"reload_error", Legible(live.reload_error)},
          {"postgres", std::move(postgres)}};
}

json::object FileObject(const LedgerEntry& entry) {
  json::object reasons;
  for (const auto& [reason, lines] : entry.rejected_by_reason) reasons[Legible(reason)] = lines;
  return {{"id", entry.id},
          {"name", Legible(entry.name)},
          {"state", StateName(entry.state)},
          {"committed_at", entry.committed_at},
          {"layout", entry.splitting.layout},
          {"stored", entry.stored},
          {"duplicate", entry.duplicate},
          {"rejected", entry.rejected},
          {"note", Legible(entry.note)},
          {"reasons", std::move(reasons)}};
}

}  // namespace

std::map<std::string, std::string> ParseApiBody(const HttpRequest& request) {
  json::error_code failure;
  const json::value body = json::parse(request.body, failure);
  if (failure || !body.is_object()) throw Error(ErrorKind::kInvalid, "expected a JSON object");
  std::map<std::string, std::string> members;
  for (const auto& member : body.get_object()) {
    if (!member.value().is_string()) throw Error(ErrorKind::kInvalid, "values must be strings");
    members[member.key()] = member.value().get_string();
  }
  return members;
}

std::string StatusJson(const Status& status, const Config& config) {
  json::array months;
  for (const MonthStatus& month : status.months) {
    months.push_back({{"month", month.month.yyyymm},
                      {"records", month.records},
                      {"disk_bytes", month.disk_bytes},
                      {"text_bytes", month.text_bytes},
                      {"unpacked_records", month.unpacked_rows}});
  }
  json::array disks;
  for (const DiskStatus& disk : status.disks) {
    disks.push_back({{"folder", disk.folder},
                     {"free_bytes", disk.free_bytes},
                     {"size_bytes", disk.total_bytes}});
  }
  return json::serialize(json::object{
      {"now", status.now},
      {"time_zone", config.storage.time_zone},
      {"needs_client", !config.serving.clients.empty()},
      {"store_error", Legible(status.store_error)},
      {"earliest_kept", status.earliest_kept.yyyymm},
      {"months", std::move(months)},
      {"ledger", LedgerObject(status.ledger)},
      {"disks", std::move(disks)},
      {"intake", IntakeObject(status.intake)},
      {"server", status.live ? json::value(LiveObject(*status.live)) : json::value()}});
}

std::string HistoryJson(const std::deque<Sample>& history) {
  json::array samples;
  for (const Sample& sample : history) {
    samples.push_back({{"time", sample.time},
                       {"records", std::llround(sample.records_per_second)},
                       {"backlog", sample.backlog_files},
                       {"queries", sample.queries_per_second},
                       {"median", sample.median_seconds},
                       {"p99", sample.p99_seconds}});
  }
  return json::serialize(samples);
}

std::string DaysJson(DailyCounts& counts, const HttpRequest& request) {
  const std::optional<Month> month = Month::Parse(ParseApiBody(request)["month"]);
  if (!month) throw Error(ErrorKind::kInvalid, "month must be YYYYMM");
  const DailyCounts::Counts latest = counts.Get(*month);
  json::object answer{{"counted_at", latest.counted_at}, {"error", Legible(latest.error)}};
  if (latest.counting) answer["counting"] = *latest.counting;
  if (latest.statistics) {
    json::array& groups = answer["groups"].emplace_array();
    for (const auto& [group, total] : latest.statistics->groups) {
      groups.push_back(
          {{"day", ToCivilTime(group.start).day}, {"type", group.type}, {"records", total.count}});
    }
  }
  return json::serialize(answer);
}

std::string FilesJson(Service& service, const HttpRequest& request) {
  auto body = ParseApiBody(request);
  const std::string& name = body["name"];
  const std::optional<LoadState> state = ParseState(body["state"]);
  const Ledger& ledger = service.store().ReadLedger();
  const std::vector<LoadSummary> loads = ledger.Summaries([&](const LoadSummary& load) {
    return (!state || load.state == state) && load.name.find(name) != std::string_view::npos;
  });
  json::array files;
  for (size_t i = ParseInteger<size_t>(body["skip"]).value_or(0);
       i < loads.size() && files.size() < kFilesOnAPage; ++i) {
    files.push_back(FileObject(ledger.Find(loads[loads.size() - 1 - i].id).value()));
  }
  return json::serialize(json::object{
      {"total", loads.size()}, {"page_size", kFilesOnAPage}, {"files", std::move(files)}});
}

std::string RejectsJson(Service& service) {
  json::array files;
  for (const LedgerEntry& entry : OpenRejects(service.store().ReadLedger(), kMostGapsAndRejects)) {
    files.push_back(FileObject(entry));
  }
  return json::serialize(files);
}

}  // namespace cdrstore
