# Energy meters: counter readings from a growing CSV file become kWh for each quarter of an hour.
#   createdb meters && psql meters -f examples/meters/schema.sql
#   dataflow-host run examples/meters
tenantId: plant
rtId: 67e132d6477e78e980bbb900
name: Meters
store: db # where Remember@1 and Once@1 keep their keys
configurations:
  db:
    url: ${DATABASE_URL:-postgres://localhost/meters}
    password: ${DATABASE_PASSWORD:-}
  out:
    directory: ${METERS_OUT:-out}
pipelines:
  - name: Readings
    rtId: 67e132d6477e78e980bbb911
    errorPipeline: Problems
    concurrency: 1 # so that an older sum never overwrites a newer one
    definition:
      triggers:
        - type: FromDirectory@1
          directory: inbox
          columns: [Meter, Time, Counter]
          timeZone: Europe/Vienna
          timeZoneKey: Meter
      transformations:
        - type: ProcessRecords@1
          transformations:
            - { type: ConvertDataType@1, valueType: Double, path: $.Counter, targetPath: $.Counter }
            - type: QueryPostgres@1
              description: Look up the meter
              configuration: db
              sql: SELECT factor FROM meters WHERE id = $1
              parameters: [$.Meter]
              singleRow: true
              cacheFor: '00:01:00'
              targetPath: $.master
            - { type: Validate@1, description: Check the reading, required: [Time, Counter, master] }
            - { type: Remember@1, keyPath: $.Meter, path: $, previousTargetPath: $.previous }
            - type: Jsonata@1
              description: Energy since the previous reading
              expression: |
                {
                  "meter": Meter,
                  "time": Time,
                  "since": previous ? previous.Time : Time,
                  "kWh": previous ? $round((Counter - previous.Counter) * master.factor, 3) : null
                }
            - { type: DateTime@1, operation: Floor, value: '00:15:00', path: $.since, targetPath: $.quarter }
        - type: Validate@1
          description: A counter that runs backwards was replaced
          rules:
            kWh: { minimum: 0 }
        - { type: ToPostgres@1, configuration: db, table: readings }
        # Summing again, rather than adding, is right across batches and when a batch is repeated.
        - type: QueryPostgres@1
          description: Sum the quarters that the batch touches
          configuration: db
          parameters: [$.records]
          targetPath: $.summed
          sql: |
            INSERT INTO quarter_hours (meter, quarter, kwh)
            SELECT meter, quarter, sum(kwh) FROM readings
            WHERE (meter, quarter) IN (SELECT * FROM json_to_recordset($1) AS (meter text, quarter timestamptz))
            GROUP BY meter, quarter HAVING count(kwh) > 0
            ON CONFLICT (meter, quarter) DO UPDATE SET kwh = excluded.kwh

  - name: Silence
    rtId: 67e132d6477e78e980bbb912
    errorPipeline: Problems
    definition:
      triggers:
        - { type: FromSchedule@1, cron: '* * * * *' }
      transformations:
        - type: QueryPostgres@1
          description: Meters without a reading for half an hour
          configuration: db
          parameters: [$.scheduledTime]
          targetPath: $.records
          sql: |
            SELECT id AS meter, name, time AS "lastReading", id || ' ' || time AS silence
            FROM meters, LATERAL (SELECT * FROM readings WHERE meter = id ORDER BY time DESC LIMIT 1) AS latest
            WHERE received < $1::timestamptz - interval '30 minutes'
        - type: ProcessRecords@1
          transformations:
            # A meter that comes back and falls silent again has a new key, and so a new alert.
            - type: Once@1
              keyPath: $.silence
              keep: '400.00:00:00'
              transformations:
                - { type: ToFile@1, configuration: out, file: alerts.jsonl }

  - name: Problems
    rtId: 67e132d6477e78e980bbb913
    definition:
      triggers:
        - type: FromPipelineDataEvent@1
      transformations:
        - { type: ToFile@1, configuration: out, file: problems.jsonl }
