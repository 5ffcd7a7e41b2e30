# Example Prometheus alerts for a scrape job named cdrstore. Fit the thresholds to your feeds.
groups:
  - name: cdrstore
    rules:
      - alert: CdrstoreDown
        expr: up{job="cdrstore"} == 0 or cdrstore_store_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: The server or its store does not answer.}
      - alert: CdrstoreBacklog
        expr: cdrstore_backlog_oldest_age_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A file has waited for more than ten minutes.}
      - alert: CdrstoreLoadingPaused
        expr: cdrstore_ingest_paused == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Files cannot be loaded; `cdrstore status` says why.}
      - alert: CdrstoreSilence
        expr: time() - cdrstore_last_load_timestamp_seconds > 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: No records have arrived for an hour.}
      - alert: CdrstoreSequenceGap
        expr: cdrstore_sequence_missing_files > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Files are missing; see `cdrstore files --gaps`.}
      - alert: CdrstoreRejects
        expr: >
          increase(cdrstore_ingest_records_total{outcome="rejected"}[15m]) > 0
          or increase(cdrstore_ingest_files_total{state="refused"}[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: Lines or files were rejected; see `cdrstore rejects`.}
      - alert: CdrstoreDiskFilling
        expr: >
          cdrstore_disk_free_bytes / cdrstore_disk_size_bytes < 0.1
          or predict_linear(cdrstore_disk_free_bytes[6h], 86400) < 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "The disk of the {{ $labels.folder }} is nearly full, or will be in a day."}
      - alert: CdrstoreAuditFailing
        expr: increase(cdrstore_audit_failures_total[5m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The audit trail cannot be written, so queries are refused."}
      - alert: CdrstoreJournalBehind
        expr: cdrstore_journal_lag_changes > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The journal cannot be written, so a replay would miss changes."}
      - alert: CdrstoreReloadRefused
        expr: cdrstore_last_reload_successful == 0
        labels: {severity: warning}
        annotations: {summary: The configuration file differs from what is running.}
      - alert: CdrstorePostgresLag
        expr: cdrstore_postgres_lag_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The PostgreSQL copy is more than fifteen minutes behind.}
