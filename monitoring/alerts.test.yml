# promtool test rules monitoring/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: none fires while all is well
    interval: 1m
    input_series:
      - { series: 'kedge_rule_checks_total{verdict="kept"}', values: 0+99x60 }
      - { series: 'kedge_rule_checks_total{verdict="broken"}', values: 0+1x60 }
      - { series: 'kedge_rule_checks_total{verdict="unchecked"}', values: 0+50x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="0.1"}', values: 0+10x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="1"}', values: 0+10x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="+Inf"}', values: 0+10x60 }
      - { series: 'kedge_prepare_duration_seconds_count', values: 0+10x60 }
      - { series: 'kedge_over_budget_total', values: 0+1x60 }
      - { series: 'kedge_errors_total{code="offline"}', values: 0+1x60 }
      - { series: 'kedge_worker_requests_total{route="push",status="200"}', values: 0+10x60 }
      - { series: 'kedge_worker_requests_total{route="push",status="401"}', values: 0+1x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="0.25"}', values: 0+10x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="1"}', values: 0+10x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="+Inf"}', values: 0+10x60 }
      - { series: 'kedge_worker_rows_written_total', values: 0+10x60 }
    alert_rule_test:
      - { eval_time: 1h, alertname: KedgeAdherenceLow, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgePrepareSlow, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgeOverBudget, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgeErrors, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgeWorkerFailing, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgeWorkerSlow, exp_alerts: [] }
      - { eval_time: 1h, alertname: KedgeWorkerNearFreeWrites, exp_alerts: [] }
  - name: each alert fires on its fault
    interval: 1m
    input_series:
      - { series: 'kedge_rule_checks_total{verdict="kept"}', values: 0+9x60 }
      - { series: 'kedge_rule_checks_total{verdict="broken"}', values: 0+1x60 }
      - { series: 'kedge_rule_checks_total{verdict="unchecked"}', values: 0+50x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="0.1"}', values: 0+5x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="1"}', values: 0+10x60 }
      - { series: 'kedge_prepare_duration_seconds_bucket{le="+Inf"}', values: 0+10x60 }
      - { series: 'kedge_prepare_duration_seconds_count', values: 0+10x60 }
      - { series: 'kedge_over_budget_total', values: 0+5x60 }
      - { series: 'kedge_errors_total{code="store_full"}', values: 0+1x60 }
      - { series: 'kedge_worker_requests_total{route="push",status="200"}', values: 0+10x60 }
      - { series: 'kedge_worker_requests_total{route="push",status="503"}', values: 0+1x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="0.25"}', values: 0+5x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="1"}', values: 0+10x60 }
      - { series: 'kedge_worker_request_duration_seconds_bucket{le="+Inf"}', values: 0+10x60 }
      - { series: 'kedge_worker_rows_written_total', values: 0+2000x60 }
    alert_rule_test:
      - eval_time: 1h
        alertname: KedgeAdherenceLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Under 95% of checked rules are kept. memory.health() names the rules and the likely cause.
      - eval_time: 1h
        alertname: KedgePrepareSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: One request in twenty waits over 100 ms for its memory.
      - eval_time: 1h
        alertname: KedgeOverBudget
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: Over a fifth of requests exceed the budget. Raise it, or shorten the system prompt and tools.
      - eval_time: 1h
        alertname: KedgeErrors
        exp_alerts:
          - exp_labels: { severity: critical, code: store_full }
            exp_annotations:
              summary: Memory keeps failing with store_full. Chats go on, but may not be remembered.
      - eval_time: 1h
        alertname: KedgeWorkerFailing
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Over 1% of sync requests fail on the Worker.
      - eval_time: 1h
        alertname: KedgeWorkerSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: One sync request in twenty takes over 250 ms.
      - eval_time: 1h
        alertname: KedgeWorkerNearFreeWrites
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: The Worker wrote over 80,000 rows in a day. Cloudflare's free plan allows 100,000.
