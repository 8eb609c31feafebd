triggers:
  - type: FromPipelineDataEvent@1
  - type: FromPolling@1
    interval: 00:00:10
    input: { iban: DE00123456780000004711 }
transformations:
  - type: Mask@1
    path: $.iban
    targetPath: $.iban
  - type: PrintDebug@1
