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
  - type: ToFile@1
    description: TurbineTimeseries
    configuration: out
    file: TurbineTimeseries.jsonl
