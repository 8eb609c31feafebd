triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: ToPipelineDataEvent@1
    description: Ask Pricing
    path: $.order
    targetPath: $.order
    targetPipelineRtId: 67e132d6477e78e980bbb603
    awaitResult: true
  - type: If@1
    path: $.pipelineResult.order.total
    operator: GreaterThan
    valueType: Double
    value: 0
    transformations:
      - type: ToPipelineDataEvent@1
        description: Tell everyone
        path: $.pipelineResult.order
        targetPath: $.sold
