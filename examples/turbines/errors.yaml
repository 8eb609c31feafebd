triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: ProcessRecords@1
    description: Word a message by origin
    transformations:
      - type: Switch@1
        path: $.error.pipeline
        cases:
          - value: IngestionFlow
            transformations:
              - type: FormatString@1
                format: 'The row could not be read: {$.error.message}'
                targetPath: $.message
        default:
          - type: FormatString@1
            format: 'The reading is not valid: {$.error.message}'
            targetPath: $.message
  - type: ToFile@1
    description: ErrorTimeseries
    configuration: out
    file: ErrorTimeseries.jsonl
