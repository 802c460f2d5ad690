# Prometheus alert rules for the series of `kedge/metrics` and of the sync Worker's /metrics.
groups:
  - name: kedge
    rules:
      - alert: KedgeAdherenceLow
        expr: |
          sum(increase(kedge_rule_checks_total{verdict="kept"}[30m]))
            / sum(increase(kedge_rule_checks_total{verdict=~"kept|broken"}[30m])) < 0.95
          and sum(increase(kedge_rule_checks_total{verdict=~"kept|broken"}[30m])) >= 20
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Under 95% of checked rules are kept. memory.health() names the rules and the likely cause.
      - alert: KedgePrepareSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(kedge_prepare_duration_seconds_bucket[10m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One request in twenty waits over 100 ms for its memory.
      - alert: KedgeOverBudget
        expr: sum(rate(kedge_over_budget_total[30m])) / sum(rate(kedge_prepare_duration_seconds_count[30m])) > 0.2
        for: 30m
        labels: { severity: info }
        annotations:
          summary: Over a fifth of requests exceed the budget. Raise it, or shorten the system prompt and tools.
      - alert: KedgeErrors
        expr: sum by (code) (rate(kedge_errors_total{code!="offline"}[10m])) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: Memory keeps failing with {{ $labels.code }}. Chats go on, but may not be remembered.
  - name: kedge-worker
    rules:
      - alert: KedgeWorkerFailing
        expr: |
          sum(rate(kedge_worker_requests_total{status=~"5.."}[10m]))
            / sum(rate(kedge_worker_requests_total[10m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of sync requests fail on the Worker.
      - alert: KedgeWorkerSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(kedge_worker_request_duration_seconds_bucket[10m]))) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One sync request in twenty takes over 250 ms.
      - alert: KedgeWorkerNearFreeWrites
        expr: sum(increase(kedge_worker_rows_written_total[1d])) > 80000
        labels: { severity: info }
        annotations:
          summary: The Worker wrote over 80,000 rows in a day. Cloudflare's free plan allows 100,000.
