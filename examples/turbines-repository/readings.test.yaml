dataflow: dataflow.yaml
pipeline: LatestReadings
tests:
  - name: updates a turbine that is known, and inserts a new one once
    input:
      records:
        - { TurbineId: WT-01, UTCTime: '2026-03-14T00:00:00Z', WindSpeed: '7.35', ActivePower: '413.4' }
        - { TurbineId: WT-02, UTCTime: '2026-03-14T00:00:00Z', WindSpeed: '8.98', ActivePower: '832.5' }
        - { TurbineId: WT-02, UTCTime: '2026-03-14T00:10:00Z', WindSpeed: null, ActivePower: '840' }
    repository:
      model:
        Wind/Turbine: { ReadAt: DateTime, WindSpeed: Double, ActivePower: Double }
      queries:
        - entities: [{ rtId: 0f0000000000000000000001, rtWellKnownName: WT-01 }]
    expect:
      changes:
        - { kind: Update, rtId: 0f0000000000000000000001, attributes: { WindSpeed: 7.35 } }
        - { kind: Insert, rtWellKnownName: WT-02, attributes: { WindSpeed: null, ActivePower: 840.0 } }
