# CSV files in; good rows to TurbineTimeseries.jsonl, bad ones to ErrorTimeseries.jsonl.
#   dataflow-host run examples/turbines --once
tenantId: windpark
rtId: 67e132d6477e78e980bbb500
name: Turbines
configurations:
  inbox:
    directory: ${TURBINES_INBOX:-inbox}
  out:
    directory: ${TURBINES_OUT:-out}
pipelines:
  - name: IngestionFlow
    rtId: 67e132d6477e78e980bbb511
    definition: ingestion.yaml
    errorPipeline: ErrorFlow
  - name: ValidationFlow
    rtId: 67e132d6477e78e980bbb512
    definition: validation.yaml
    errorPipeline: ErrorFlow
  - name: ErrorFlow
    rtId: 67e132d6477e78e980bbb513
    definition: errors.yaml
