triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: FormatString@1
    format: 'Shipping order {$.sold.id}: {$.sold.quantity} items for {$.sold.total}'
    targetPath: $.line
  - type: Logger@1
    messagePath: $.line
