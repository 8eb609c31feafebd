# Keeps each turbine's latest reading in an entity of OctoMesh's asset repository.
#   dataflow-host test examples/turbines-repository
#   dataflow-host run examples/turbines-repository --once --repository https://assets.example \
#     --issuer https://id.example --client-id turbines --client-secret-file secret.txt
# The tenant needs the type Wind/Turbine, with the attributes that are set below.
tenantId: windpark
rtId: 67e132d6477e78e980bbbd00
name: Turbines
pipelines:
  - name: LatestReadings
    rtId: 67e132d6477e78e980bbbd01
    errorPipeline: BadRows
    # One batch at a time, so that two do not both find a turbine missing and both insert it.
    concurrency: 1
    definition:
      triggers:
        - type: FromDirectory@1
          directory: ../turbines/inbox
          filePattern: '*.csv'
      transformations:
        - type: Validate@1
          description: Take out incomplete rows
          required: [TurbineId, ActivePower]
        - type: GetRtEntitiesByWellKnownName@1
          description: Find each row's turbine
          ckTypeId: Wind/Turbine
          path: $.records
          wellKnownNamePath: $.TurbineId
          generateInsertOperation: true
        - type: ForEach@1
          iterationPath: $.records
          mergePath: $.update
          targetPath: $.updates
          transformations:
            - type: CreateUpdateInfo@1
              targetPath: $.update
              ckTypeId: Wind/Turbine
              updateKindPath: $.key.modOperation
              rtIdPath: $.key.rtId
              rtWellKnownNamePath: $.key.TurbineId
              attributeUpdates:
                - { attributeName: ReadAt, attributeValueType: DateTime, valuePath: $.key.UTCTime }
                - { attributeName: WindSpeed, attributeValueType: Double, valuePath: $.key.WindSpeed }
                - { attributeName: ActivePower, attributeValueType: Double, valuePath: $.key.ActivePower }
        - type: ApplyChanges@2
          description: Store the batch in one request
          entityUpdatesPath: $.updates

  - name: BadRows
    rtId: 67e132d6477e78e980bbbd02
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
      transformations:
        - type: ProcessRecords@1
          transformations:
            - { type: Logger@1, level: Warning, messagePath: $.error.message }
