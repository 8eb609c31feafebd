import { randomBytes } from 'node:crypto';

export const SCHEMA_FILE = 'dataflow-host.schema.json';

const SCHEMA_HINT = `# yaml-language-server: $schema=./${SCHEMA_FILE}`;

/** By file name. The ids are new each time, so that two DataFlows never share queues. */
export function starterFiles(name: string): Record<string, string> {
  const [dataflowId, sensorId, convertId] = [1, 2, 3].map(() => `'${randomBytes(12).toString('hex')}'`);
  return {
    'dataflow.yaml': `${SCHEMA_HINT}
tenantId: demo
rtId: ${dataflowId}
name: ${JSON.stringify(name.replaceAll('${', () => '$${'))}
pipelines:
  - name: Sensor
    rtId: ${sensorId}
    definition: sensor.yaml
  - name: Convert
    rtId: ${convertId}
    definition: convert.yaml
`,
    'sensor.yaml': `${SCHEMA_HINT}
# Makes up a reading every five seconds, and sends it to Convert as an event.
triggers:
  - type: FromPolling@1
    interval: '00:00:05'
transformations:
  - type: WriteJson@1
    targetPath: $.reading
    jsonString: '{"turbine":"T1","kilowatts":1.5}'
  - type: ToPipelineDataEvent@1
    path: $.reading
    targetPath: $.reading
    targetPipelineRtId: ${convertId}
`,
    'convert.yaml': `${SCHEMA_HINT}
# Adds the power in watts to each reading, and logs it.
triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - type: Math@1
    path: $.reading
    itemPath: $.kilowatts
    operation: Multiply
    value: 1000
    itemTargetPath: $.watts
  - type: PrintDebug@1
`,
    'dataflow.test.yaml': `${SCHEMA_HINT}
dataflow: dataflow.yaml
tests:
  - name: Sensor sends a reading to Convert
    pipeline: Sensor
    expect:
      events:
        - to: Convert
          payload: { reading: { turbine: T1, kilowatts: 1.5 } }

  - name: Convert adds the watts
    pipeline: Convert
    input: { reading: { kilowatts: 2.5 } }
    expect:
      output: { reading: { kilowatts: 2.5, watts: 2500 } }
`,
  };
}
