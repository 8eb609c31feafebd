/** The types of api-types.ts as JSON Schema. A test holds the answers of every route against them. */

type Schema = Readonly<Record<string, unknown>>;

const text = { type: 'string' };
const time = { type: 'string', format: 'date-time' };
const whole = { type: 'integer', minimum: 0 };
const milliseconds = { type: 'number', minimum: 0 };
const flag = { type: 'boolean' };
const oneOf = (...members: string[]): Schema => ({ type: 'string', enum: members });

export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });

function object(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return {
    type: 'object',
    required: Object.keys(required),
    properties: { ...required, ...optional },
    additionalProperties: false,
  };
}

const rejection = { code: text, message: text, record: ref('DocumentText') };

export const SCHEMAS = {
  ApiError: {
    type: 'object',
    required: ['statusCode', 'message'],
    properties: { statusCode: whole, message: text },
  },
  DocumentText: object({ text, isTruncated: flag }),
  Overview: object({ host: ref('HostView'), dataflows: listOf(ref('DataflowView')) }),
  HostView: object(
    {
      version: text,
      replica: text,
      startedAt: time,
      time,
      broker: object(
        {
          kind: oneOf('rabbitmq', 'in-process'),
          state: oneOf('connected', 'connecting', 'blocked', 'closed'),
        },
        { reason: text },
      ),
    },
    { whyNotReady: text },
  ),
  DataflowView: object({
    tenantId: text,
    rtId: text,
    name: text,
    pipelines: listOf(ref('PipelineView')),
    edges: listOf(object({ kind: oneOf('event', 'broadcast', 'command', 'error'), from: text, to: text })),
  }),
  PipelineView: object(
    { id: text, rtId: text, name: text, placement: oneOf('here', 'elsewhere', 'disabled') },
    { replica: ref('ReplicaFigures'), broker: ref('BrokerFigures') },
  ),
  ReplicaFigures: object(
    {
      state: oneOf('starting', 'running', 'standing-by', 'outage', 'paused', 'failed'),
      records: ref('RecordCounts'),
      runs: object({ succeeded: whole, failed: whole, unfinished: whole }),
      triggers: listOf(ref('NodeView')),
      nodes: listOf(ref('NodeView')),
    },
    { reason: text, latency: ref('Latency') },
  ),
  BrokerFigures: object({ consumers: whole, backlog: whole, setAside: whole }),
  RecordCounts: object({ input: whole, output: whole, error: whole, discarded: whole }),
  Latency: object({ samples: whole, meanMs: milliseconds, p50Ms: milliseconds, p99Ms: milliseconds }),
  NodeName: object({ id: text, type: text }, { description: text }),
  NodeView: object(
    { id: text, type: text, counts: ref('RecordCounts'), children: listOf(ref('NodeView')) },
    { description: text, latency: ref('Latency'), outage: text },
  ),
  RunView: object(
    {
      id: text,
      startedAt: time,
      durationMs: milliseconds,
      outcome: oneOf('succeeded', 'failed'),
      records: ref('RecordCounts'),
    },
    { traceId: text, error: text },
  ),
  ErrorView: object(
    {
      sequence: whole,
      time,
      runId: text,
      ...rejection,
      fate: oneOf('error-pipeline', 'set-aside', 'caller'),
    },
    { node: ref('NodeName'), file: text, line: whole },
  ),
  SetAsideView: object(
    {
      id: text,
      kind: oneOf('event', 'command', 'execute', 'tick', 'skipped', 'run', 'records'),
      place: text,
      reason: text,
      value: ref('DocumentText'),
    },
    { time },
  ),
  ReplayRequest: { oneOf: [object({ ids: listOf(text) }), object({ all: { const: true } })] },
  ReplayResult: object({ replayed: whole }),
  TrialRequest: object({ input: { ...text, description: 'JSON text' } }),
  TrialResult: object(
    {
      steps: listOf(
        object(
          { node: ref('NodeName'), document: ref('DocumentText'), durationMs: milliseconds },
          { error: text },
        ),
      ),
      omittedSteps: whole,
      rejected: listOf(object(rejection, { node: ref('NodeName') })),
      durationMs: milliseconds,
    },
    { output: ref('DocumentText'), error: text },
  ),
};
