# Prometheus alert rules. Check them with: promtool test rules alerts.test.yml
# Every replica reports the broker's figures, so those are taken with max, not sum.
groups:
  - name: dataflow-host
    rules:
      - alert: DataflowHostNotReady
        expr: dataflow_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} is not ready. Its /health says why.'

      - alert: DataflowBrokerUnavailable
        expr: dataflow_broker_state{state=~"connecting|blocked"} == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'The broker connection of {{ $labels.instance }} is {{ $labels.state }}.'

      - alert: DataflowOutboxFilling
        expr: dataflow_outbox_bytes / dataflow_outbox_limit_bytes > 0.8
        labels: { severity: critical }
        annotations:
          summary: 'The outbox of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.'

      - alert: DataflowPipelineDown
        expr: dataflow_pipeline_state{state=~"outage|failed"} == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.pipeline }} on {{ $labels.instance }} is in the state {{ $labels.state }}.'

      - alert: DataflowEventsWithoutConsumer
        expr: >
          max by (tenant, dataflow, pipeline) (dataflow_backlog_messages) > 0
          and max by (tenant, dataflow, pipeline) (dataflow_consumers) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} events wait for {{ $labels.pipeline }}, and nothing consumes them.'

      - alert: DataflowBacklogGrowing
        expr: >
          max by (tenant, dataflow, pipeline) (dataflow_backlog_messages) > 1000
          and max by (tenant, dataflow, pipeline) (deriv(dataflow_backlog_messages[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.pipeline }} does not keep up: {{ $value }} events wait.'

      - alert: DataflowMessagesSetAside
        expr: max by (tenant, dataflow, pipeline) (dataflow_set_aside_messages) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.pipeline }} has set {{ $value }} messages aside. Replay or purge them.'

      - alert: DataflowErrorRateHigh
        expr: >
          sum by (tenant, dataflow, pipeline) (rate(dataflow_records_total{outcome="error"}[10m]))
          / sum by (tenant, dataflow, pipeline) (rate(dataflow_records_total[10m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the records of {{ $labels.pipeline }} fail.'
