triggers:
  - type: FromDirectory@1
    directory: inbox
    filePattern: '*.jsonl'
transformations:
  - type: Validate@1
    required: [id, customer, article]
    rules:
      quantity: { type: integer, minimum: 1 }
  - type: ProcessRecords@1
    transformations:
      - type: ToPipelineDataEvent@1
        description: One event per order to Book
        targetPath: $.order
        targetPipelineRtId: 67e132d6477e78e980bbb802
