# Passes checked records from one gateway to another. Try:
#   dataflow-host run examples/connector --plugin examples/connector/plugin.mjs
tenantId: plant
rtId: 67e132d6477e78e980bbba00
name: Gateways
configurations:
  in: { host: 127.0.0.1, port: '${IN_PORT:-7001}' }
  out: { host: 127.0.0.1, port: '${OUT_PORT:-7002}' }
pipelines:
  - name: Relay
    rtId: 67e132d6477e78e980bbba11
    definition:
      triggers:
        - { type: FromGateway@1, configuration: in }
      transformations:
        - { type: Validate@1, required: [sensor], onRecordError: Discard }
        - { type: ToGateway@1, configuration: out }
