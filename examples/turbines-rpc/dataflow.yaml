# The turbine example over SDC RPC, with no broker. Set TURBINES_RPC_ID to a secret, and start in any order:
#   dataflow-host run examples/turbines-rpc --port 8081 --only IngestionFlow,ErrorSender
#   dataflow-host run examples/turbines-rpc --port 8082 --only ValidationFlow,ErrorSender
#   dataflow-host run examples/turbines-rpc --port 8083 --only ErrorFlow
tenantId: windpark
rtId: 67e132d6477e78e980bbb700
name: TurbinesRpc
configurations:
  inbox:
    directory: ${TURBINES_INBOX:-../turbines/inbox}
  out:
    directory: ${TURBINES_OUT:-out}
  # Each of these serves both ends: the receiver reads `port`, the sender `receivers`.
  validation:
    rpcId: ${TURBINES_RPC_ID}
    port: ${VALIDATION_PORT:-20000}
    receivers: 127.0.0.1:${VALIDATION_PORT:-20000}
  errors:
    rpcId: ${TURBINES_RPC_ID}
    port: ${ERRORS_PORT:-20001}
    receivers: 127.0.0.1:${ERRORS_PORT:-20001}
pipelines:
  - name: IngestionFlow
    rtId: 67e132d6477e78e980bbb711
    errorPipeline: ErrorSender
    definition:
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
        - type: ToSdcRpc@1
          description: To ValidationFlow
          configuration: validation

  - name: ValidationFlow
    rtId: 67e132d6477e78e980bbb712
    errorPipeline: ErrorSender
    definition:
      triggers:
        - type: FromSdcRpc@1
          configuration: validation
      transformations:
        - type: Validate@1
          description: Check TurbineId and UTCTime
          required: [TurbineId, UTCTime]
        - type: Validate@1
          description: Check negative values
          rules:
            WindSpeed: { type: number, minimum: 0 }
            RotorSpeed: { type: number, minimum: 0 }
            ActivePower: { type: number } # an idle turbine draws power
        - type: ToFile@1
          description: TurbineTimeseries
          configuration: out
          file: TurbineTimeseries.jsonl

  - name: ErrorFlow
    rtId: 67e132d6477e78e980bbb713
    definition:
      triggers:
        - type: FromSdcRpc@1
          configuration: errors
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

  # Runs beside each pipeline that has error records to pass on.
  - name: ErrorSender
    rtId: 67e132d6477e78e980bbb714
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
      transformations:
        - type: ToSdcRpc@1
          description: To ErrorFlow
          configuration: errors
