# Gets Checkout's failures as {records: [{record, error}]}, and its broadcasts too.
triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: If@1
    path: $.records[0].error.id
    operator: NotEqual
    transformations:
      - type: ForEach@1
        iterationPath: $.records
        targetPath: $.records
        transformations:
          - type: FormatString@1
            format: 'Order {$.key.record.order.id} needs a look ({$.key.error.code})'
            targetPath: $.line
          - type: Logger@1
            level: Warning
            messagePath: $.line
