# A replica in trouble (a) and a pipeline in trouble (P) fire; a sound replica (b) and pipeline (Q) do not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'dataflow_ready{instance="a"}', values: 0+0x30 }
      - { series: 'dataflow_ready{instance="b"}', values: 1+0x30 }
      - { series: 'dataflow_broker_state{instance="a",state="blocked"}', values: 1+0x30 }
      - { series: 'dataflow_broker_state{instance="b",state="connected"}', values: 1+0x30 }
      - { series: 'dataflow_pipeline_state{instance="a",pipeline="P",state="outage"}', values: 1+0x30 }
      - { series: 'dataflow_pipeline_state{instance="a",pipeline="Q",state="outage"}', values: 0+0x30 }
      - { series: 'dataflow_backlog_messages{instance="a",pipeline="P"}', values: 0+100x30 }
      - { series: 'dataflow_backlog_messages{instance="b",pipeline="P"}', values: 0+100x30 }
      - { series: 'dataflow_backlog_messages{pipeline="Q"}', values: 9000-100x30 }
      - { series: 'dataflow_consumers{pipeline="P"}', values: 0+0x30 }
      - { series: 'dataflow_consumers{pipeline="Q"}', values: 1+0x30 }
      - { series: 'dataflow_set_aside_messages{pipeline="P"}', values: 2+0x30 }
      - { series: 'dataflow_set_aside_messages{pipeline="Q"}', values: 0+0x30 }
      - { series: 'dataflow_records_total{pipeline="P",outcome="error"}', values: 0+10x30 }
      - { series: 'dataflow_records_total{pipeline="P",outcome="output"}', values: 0+90x30 }
      - { series: 'dataflow_records_total{pipeline="Q",outcome="error"}', values: 0+1x30 }
      - { series: 'dataflow_records_total{pipeline="Q",outcome="output"}', values: 0+99x30 }
    alert_rule_test:
      - alertname: DataflowHostNotReady
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: 'a is not ready. Its /health says why.' }
      - alertname: DataflowBrokerUnavailable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, state: blocked }
            exp_annotations: { summary: 'The broker connection of a is blocked.' }
      - alertname: DataflowPipelineDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, pipeline: P, state: outage }
            exp_annotations: { summary: 'P on a is in the state outage.' }
      - alertname: DataflowEventsWithoutConsumer
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, pipeline: P }
            exp_annotations: { summary: '3000 events wait for P, and nothing consumes them.' }
      - alertname: DataflowBacklogGrowing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, pipeline: P }
            exp_annotations: { summary: 'P does not keep up: 3000 events wait.' }
      - alertname: DataflowMessagesSetAside
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, pipeline: P }
            exp_annotations: { summary: 'P has set 2 messages aside. Replay or purge them.' }
      - alertname: DataflowErrorRateHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, pipeline: P }
            exp_annotations: { summary: '10% of the records of P fail.' }
