import { findingsOf } from './findings';
import { verdictOf } from './verdict';

function pipeline(
  name,
  {
    state = 'running',
    backlog = 0,
    consumers = 1,
    unfinished = 0,
    failed = 0,
    input = 0,
    error = 0,
    ...total
  } = {},
) {
  return {
    id: name,
    name,
    total: { state, records: { error: 0 }, runs: { unfinished, succeeded: 10, failed }, ...total },
    broker: { backlog, consumers, setAside: 0 },
    sample: { time: 1, seconds: 1, input, output: input - error, error, arrivals: input },
  };
}

function judge(dataflows, { broker = 'connected', replica = {}, problems = [] } = {}) {
  const replicas = [{ id: 'r', name: 'pod', state: 'ready', time: 0, ...replica }];
  const overview = { host: { broker: { state: broker } }, replicas, problems, dataflows };
  const all = dataflows.flatMap(({ pipelines }) => pipelines);
  const history = { samples: new Map(all.map(({ id, sample }) => [id, [sample]])) };
  const findings = findingsOf(overview, history);
  return {
    ...verdictOf({ overview, history, findings }),
    findings: findings.map(({ subject, text }) => `${subject} ${text}`),
  };
}

const dataflow = (pipelines, ...edges) => ({ pipelines, edges: edges.map(([from, to]) => ({ from, to })) });
const FLOWING = [dataflow([pipeline('Fine', { input: 10 })])];
const STALLED = { unfinished: 60, oldestRunSeconds: 12 };

it.each([
  [{}, 'Idle'],
  [{ input: 10, error: 1, backlog: 500 }, 'Data is flowing'],
  [{ input: 10, error: 9 }, 'Most records fail in Intake'],
  [{ state: 'paused', backlog: 5, consumers: 0 }, 'Paused at Intake'],
  [{ state: 'outage' }, 'Stuck at Intake'],
  [{ backlog: 5, consumers: 0 }, 'Stuck at Intake'],
  [STALLED, 'Stuck at Intake'],
  [{ ...STALLED, input: 10 }, 'Data is flowing'],
  [{ ...STALLED, latency: { p99Ms: 20_000 } }, '60 runs under way'],
  [{ ...STALLED, latency: { p99Ms: 30_000 }, failed: 5 }, 'Stuck at Intake'],
  [{ unfinished: 1, oldestRunSeconds: 2 }, '1 run under way'],
])('sums %j up as "%s"', (figures, label) => {
  expect(judge([dataflow([pipeline('Intake', figures)])]).label).toBe(label);
});

it.each([
  [{ broker: 'blocked' }, 'Stuck at the broker'],
  [{ broker: 'connecting', replica: { outbox: { messages: 3 } } }, 'The broker is away'],
  [{ replica: { state: 'silent' } }, '1 problem to look at'],
  [{ replica: { outbox: { messages: 3, problem: 'It is full' } } }, '1 problem to look at'],
  [{ problems: ['r', 's'].map((replica) => ({ replica, message: 'Not reloaded' })) }, '1 problem to look at'],
])('is not green with %j', (host, label) => {
  expect(judge(FLOWING, host).label).toBe(label);
});

it('looks at every DataFlow, and says how much is held', () => {
  const sink = pipeline('Sink', {
    state: 'outage',
    reason: 'It is down',
    backlog: 7,
    unfinished: 64,
    heldRecords: 900,
  });
  expect(judge([...FLOWING, dataflow([sink])])).toMatchObject({
    label: 'Stuck at Sink',
    findings: ['Sink Outage, 7 events waiting, 64 runs with 900 records in hand: It is down'],
  });
});

it('blames the pipeline that others wait for, or all if they wait in a circle', () => {
  const [a, b] = [pipeline('A', STALLED), pipeline('B', STALLED)];
  expect(judge([dataflow([a, b], 'AB')])).toMatchObject({
    label: 'Stuck at B',
    findings: ['B 60 runs in hand, the oldest for 12 s', expect.stringMatching(/^A waits for B/)],
  });
  expect(judge([dataflow([a, pipeline('B', { state: 'paused' })], 'AB')]).label).toBe('Paused at B');
  expect(judge([dataflow([a, b], 'AB', 'BA')]).label).toBe('Stuck at 2 pipelines');
});
