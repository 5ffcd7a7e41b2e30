#include <prometheus/text_serializer.h>

#include <limits>

#include "server/admin/status.h"

namespace cdrstore {
namespace {

using prometheus::MetricType;

// Collects samples; those of one name must come together. Names that end in _total are counters.
class Metrics {
 public:
  using Label = prometheus::ClientMetric::Label;

  template <typename Number>
  void Add(std::string_view name, std::string_view help, Number value, Label label = {}) {
    prometheus::ClientMetric& metric =
        New(name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    if (!label.name.empty()) metric.label.push_back(std::move(label));
  }

  prometheus::ClientMetric& New(std::string_view name, std::string_view help, MetricType type) {
    const std::string full_name = "cdrstore_" + std::string(name);
    if (families_.empty() || families_.back().name != full_name) {
      families_.push_back({full_name, std::string(help), type});
    }
    return families_.back().metric.emplace_back();
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void AddIntakeMetrics(Metrics& metrics, WatcherStats intake, int64_t now) {
  for (const LoadState state : {LoadState::kLoaded, LoadState::kRepeat, LoadState::kRefused}) {
    metrics.Add("ingest_files_total", "Files read, by outcome.", intake.totals.files[state],
                {"state", std::string(StateName(state))});
  }
  for (const auto& [outcome, records] : {std::pair{"stored", intake.totals.stored},
                                         {"duplicate", intake.totals.duplicate},
                                         {"rejected", intake.totals.rejected}}) {
    metrics.Add("ingest_records_total", "Records read, by outcome.", records, {"outcome", outcome});
  }
  metrics.Add("ingest_bytes_total", "Bytes read, after decompression.",
              intake.totals.content_bytes);
  metrics.Add("backlog_files", "Files waiting or being loaded.", intake.backlog_files);
  metrics.Add("backlog_bytes", "Size of the files waiting or being loaded.", intake.backlog_bytes);
  metrics.Add("backlog_oldest_age_seconds", "How long the oldest file has waited.",
              intake.oldest_waiting_since == 0 ? 0 : now - intake.oldest_waiting_since);
  metrics.Add("ingest_paused", "1 while files cannot be loaded.", !intake.paused.empty());
}

void AddLedgerMetrics(Metrics& metrics, const LedgerStatus& ledger) {
  metrics.Add("last_load_timestamp_seconds", "When records were last stored; 0 if never.",
              ledger.last_load_at);
  metrics.Add("open_rejected_lines", "Rejected lines not yet retried.", ledger.open_rejected_lines);
  metrics.Add("open_refused_files", "Refused files not yet retried.", ledger.open_refused_files);
  metrics.Add("sequence_missing_files", "Sequence numbers that never came.", ledger.missing_files);
}

void AddMonthMetrics(Metrics& metrics, const std::vector<MonthStatus>& months) {
  const auto add = [&](const char* name, const char* help, uint64_t MonthStatus::*value) {
    for (const MonthStatus& month : months) {
      metrics.Add(name, help, month.*value, {"month", std::to_string(month.month.yyyymm)});
    }
  };
  add("month_records", "Records, as the loaded files count them.", &MonthStatus::records);
  add("month_disk_bytes", "Size on disk.", &MonthStatus::disk_bytes);
  add("month_text_bytes", "Size before compression.", &MonthStatus::text_bytes);
  add("month_unpacked_records", "Records that wait for packing.", &MonthStatus::unpacked_rows);
}

void AddDiskMetrics(Metrics& metrics, const Status& status) {
  for (const DiskStatus& disk : status.disks) {
    metrics.Add("disk_free_bytes", "Free space under a folder.", disk.free_bytes,
                {"folder", disk.folder});
  }
  for (const DiskStatus& disk : status.disks) {
    metrics.Add("disk_size_bytes", "Size of the disk under a folder.", disk.total_bytes,
                {"folder", disk.folder});
  }
  metrics.Add("disk_reserve_bytes", "Free space at which loading pauses.", status.reserve_bytes);
}

void AddQueryMetrics(Metrics& metrics, const ServerStats& queries) {
  for (const auto& [outcome, count] : queries.requests) {
    metrics.Add("requests_total", "Protocol requests, by outcome.", count, {"outcome", outcome});
  }
  metrics.Add("records_sent_total", "Lines sent in replies.", queries.rows);
  metrics.Add("connections", "Open protocol connections.", queries.open_connections);
  metrics.Add("connections_accepted_total", "Connections accepted.", queries.accepted_connections);
  metrics.Add("connections_refused_total", "Connections refused.", queries.refused_connections);
  metrics.Add("stalled_replies", "Replies that wait for their client.", queries.stalled_replies);

  auto& latency =
      metrics.New("query_duration_seconds", "From request to last frame.", MetricType::Histogram)
          .histogram;
  latency.sample_sum = queries.latency_sum_seconds;
  for (size_t i = 0; i < queries.latency_counts.size(); ++i) {
    latency.bucket.push_back({latency.sample_count += queries.latency_counts[i],
                              i < ServerStats::kLatencySeconds.size()
                                  ? ServerStats::kLatencySeconds[i]
                                  : std::numeric_limits<double>::infinity()});
  }
}

void AddLiveMetrics(Metrics& metrics, const LiveStatus& live) {
  AddQueryMetrics(metrics, live.queries);
  metrics.Add("start_time_seconds", "When the server started.", live.started_at);
  metrics.Add("audit_failures_total", "Audit lines that could not be written.",
              live.audit_failures);
  metrics.Add("last_reload_successful", "0 if the last reload was refused.",
              live.reload_error.empty());
  if (!live.postgres) return;
  metrics.Add("postgres_up", "0 if the last update of the copy failed.",
              live.postgres->error.empty());
  metrics.Add("postgres_lag_changes", "Commits not yet in the copy.", live.postgres->lag_changes);
  metrics.Add("postgres_lag_seconds", "Age of the oldest commit not yet in the copy.",
              live.postgres->lag_seconds);
}

}  // namespace

std::string FormatMetrics(const Status& status) {
  Metrics metrics;
  metrics.Add("store_up", "0 while the store is out of reach.", status.store_error.empty());
  if (status.store_error.empty()) {
    AddLedgerMetrics(metrics, status.ledger);
    AddMonthMetrics(metrics, status.months);
    metrics.Add("journal_lag_changes", "Commits that a replay would miss.",
                status.journal_lag_changes);
  }
  AddIntakeMetrics(metrics, status.intake, status.now);
  AddDiskMetrics(metrics, status);
  if (status.live) AddLiveMetrics(metrics, *status.live);
  return metrics.Text();
}

}  // namespace cdrstore
