triggers:
  - type: FromDirectory@1
    configuration: inbox
    columns: [TurbineId, UTCTime, WindSpeed, ActivePower, RotorSpeed]
transformations:
  - type: ProcessRecords@1
    description: String to Float
    transformations:
      - { type: ConvertDataType@1, valueType: Double, path: $.WindSpeed, targetPath: $.WindSpeed }
      - { type: ConvertDataType@1, valueType: Double, path: $.ActivePower, targetPath: $.ActivePower }
      - { type: ConvertDataType@1, valueType: Double, path: $.RotorSpeed, targetPath: $.RotorSpeed }
  - type: ToPipelineDataEvent@1
    description: To ValidationFlow
    targetPipelineRtId: 67e132d6477e78e980bbb512
