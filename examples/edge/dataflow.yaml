# An edge site collects MQTT readings, and a central host stores them. See docs/edge.md.
name: Edge
tenantId: energy
rtId: '67e132d6477e78e980bbe000'

configurations:
  site: { url: '${MQTT_URL:-mqtt://127.0.0.1:1883}' }
  out: { directory: '${OUTPUT_DIR:-out}' }

pipelines:
  - name: Collect
    rtId: '67e132d6477e78e980bbe001'
    definition:
      triggers:
        - { type: FromMqtt@1, configuration: site, topic: meters/# }
      transformations:
        - { type: ToPipelineDataEvent@1, targetPipelineRtId: '67e132d6477e78e980bbe002' }

  - name: Store
    rtId: '67e132d6477e78e980bbe002'
    # One batch at a time, so that the file has the readings in order.
    concurrency: 1
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
      transformations:
        - { type: ToFile@1, configuration: out, file: readings.jsonl }
