# The turbine example from an SFTP server into PostgreSQL. schema.sql creates the tables.
# With a broker, each pipeline can have its own process, and they can start in any order:
#   dataflow-host run examples/turbines-postgres --broker amqp://localhost --only ValidationFlow
tenantId: windpark
rtId: 67e132d6477e78e980bbb600
name: TurbinesPostgres
configurations:
  scada:
    host: ${SFTP_HOST:-localhost}
    port: ${SFTP_PORT:-22}
    username: ${SFTP_USER:-scada}
    password: ${SFTP_PASSWORD:-}
    privateKey: ${SFTP_PRIVATE_KEY:-}
    hostKey: ${SFTP_HOST_KEY:-}
    directory: ${SFTP_DIRECTORY:-.}
  timeseries:
    url: ${DATABASE_URL:-postgres://localhost/turbines}
    password: ${DATABASE_PASSWORD:-}
pipelines:
  - name: IngestionFlow
    rtId: 67e132d6477e78e980bbb611
    errorPipeline: ErrorFlow
    definition:
      triggers:
        - type: FromSftp@1
          serverConfiguration: scada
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
          targetPipelineRtId: 67e132d6477e78e980bbb612

  - name: ValidationFlow
    rtId: 67e132d6477e78e980bbb612
    errorPipeline: ErrorFlow
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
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
        - type: ToPostgres@1
          description: TurbineTimeseries
          configuration: timeseries
          table: turbine_timeseries
          key: [turbine_id, utc_time]

  - name: ErrorFlow
    rtId: 67e132d6477e78e980bbb613
    definition:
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
        - type: ToPostgres@1
          description: ErrorTimeseries
          configuration: timeseries
          table: error_timeseries
          key: [id]
          columns:
            id: $.error.id
            time: $.error.time
            pipeline: $.error.pipeline
            step: $.error.description
            code: $.error.code
            message: $.message
            file: $.error.file
            line: $.error.line
            record: $.record
