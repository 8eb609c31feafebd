triggers:
  - type: FromPolling@1
    interval: 00:00:10
transformations:
  - type: WriteJson@1
    description: Make up three orders
    targetPath: $.orders
    jsonString: '[{"id":1,"quantity":"2"},{"id":2,"quantity":"a few"},{"id":3,"quantity":"5"}]'
  - type: ForEach@1
    iterationPath: $.orders
    targetPath: $.orders
    transformations:
      - type: ToPipelineDataEvent@1
        description: One event per order to Checkout
        path: $.key
        targetPath: $.order
        targetPipelineRtId: 67e132d6477e78e980bbb602
