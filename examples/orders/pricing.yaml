triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: ConvertDataType@1
    description: Read the quantity
    path: $.order.quantity
    targetPath: $.order.quantity
    valueType: Int
  - type: Math@1
    path: $.order
    operation: Multiply
    itemPath: $.quantity
    value: 9.5
    itemTargetPath: $.total
