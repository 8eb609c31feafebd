import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import { eventually, type Host, startHost } from '../support';
import { call, idOf, onEvent, send, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, startRecorder, withConfigurations } from './http-support';

const PASSWORD = 'hunter"2\\ü <pw>';
const API_KEY = 'k3y-0123456789abcdefghij';
const eachRecord = (...transformations: object[]) => ({
  type: 'ProcessRecords@1',
  path: '$.body',
  transformations,
});

let host: Host;
let file: string;
let recorder: Awaited<ReturnType<typeof startRecorder>>;
let api: (route: string, pipeline?: string, body?: object) => Promise<any>;

beforeAll(async () => {
  recorder = await startRecorder();
  file = writeDataflow({
    A: { nodes: [onHttp('/records'), eachRecord(toInt('$.n'))], errorPipeline: 'E' },
    B: [onHttp('/event'), send('C', { path: '$.body' })],
    C: [onEvent, toInt('$.n')],
    E: [onEvent],
    S: [
      onHttp('/secret'),
      { type: 'GetPipelineConfigByWellKnownName@1', wellKnownName: 'db', targetPath: '$.body.db' },
      { type: 'FormatString@1', format: `${'-'.repeat(65)}{$.body.db.apiKey}`, targetPath: '$.body.long' },
      { type: 'Logger@1', messagePath: '$.body' },
      send('C', { path: '$.body' }),
      { type: 'If@1', path: '$.body.n', value: 'long', transformations: [toInt('$.body.long')] },
    ],
    T: [
      onHttp('/effects'),
      eachRecord(toInt('$.n')),
      { type: 'ToFile@1', path: '$.body', file: 'out.jsonl' },
      { type: 'ToWebhook@1', uri: recorder.url },
      send('C'),
      send('C'),
      call('C'),
      toInt('$.last'),
    ],
    X: {},
  });
  host = await startHost([
    'run',
    withConfigurations(file, { db: { user: 'scada', password: PASSWORD, apiKey: API_KEY } }),
  ]);

  // Every answer is held against the OpenAPI document.
  const { paths, components } = (await ask(host, '/api/openapi.json')).json;
  const ajv = addFormats(new Ajv({ strict: false }));
  api = async (route, pipeline, body) => {
    const path = pipeline ? `/api/pipelines/{id}${route}` : `/api${route}`;
    const url = path.replace('{id}', pipeline!);
    const { status, json } = await (body ? post(host, url, body) : ask(host, url));
    const { responses } = paths[path][body ? 'post' : 'get'];
    const { schema } = (responses[status] ?? responses.default).content['application/json'];
    ajv.validate({ ...schema, components }, json);
    expect(ajv.errors).toBeNull();
    return json;
  };
});

it('draws the graph, with each edge once', async () => {
  const { host: about, dataflows } = await api('/overview');
  const [{ pipelines, edges }] = dataflows;
  const name = (id: string) => pipelines.find((pipeline) => pipeline.id === id).name;
  expect(about.broker).toEqual({ kind: 'in-process', state: 'connected' });
  expect(edges.map(({ from, kind, to }) => `${name(from)} ${kind} ${name(to)}`)).toEqual([
    'A error E',
    'B event C',
    'S event C',
    'T event C',
    'T command C',
  ]);
  expect(pipelines.at(-1)).toMatchObject({ name: 'X', rtId: idOf('X'), placement: 'elsewhere' });
  expect(pipelines.at(-1).replica).toBeUndefined();
});

it('counts and times pipelines and nodes, and keeps the record that failed as text', async () => {
  const body = '[{"n":"1"},{"n":"<script>","x":6.0},{"n":"3"}]';
  await ask(host, '/test/records', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  const records = { input: 3, output: 2, error: 1, discarded: 0 };
  expect((await api('', 'A')).replica).toMatchObject({
    state: 'running',
    records,
    latency: { samples: 1 },
    nodes: [
      {
        id: '1',
        latency: { samples: 1 },
        children: [{ id: '1.1', counts: records, latency: { samples: 3 } }],
      },
    ],
  });
  const [run] = await api('/runs', idOf('A'));
  expect(run).toMatchObject({ outcome: 'succeeded', records });
  expect(await api('/errors', `test.${idOf('A')}`)).toMatchObject([
    {
      runId: run.id,
      code: 'WRONG_TYPE',
      node: { id: '1.1', type: 'ConvertDataType@1' },
      record: { text: '{"n":"<script>","x":6.0}', isTruncated: false },
      fate: 'error-pipeline',
    },
  ]);
});

it('keeps a bounded history, newest first', async () => {
  await post(host, '/test/records', [...Array(150).fill({ n: 'x' }), { n: 'y'.repeat(1e6) }]);
  const errors = await api('/errors', 'A');
  expect(errors).toHaveLength(100);
  expect(errors[0].record).toEqual({ text: `{"n":"${'y'.repeat(8186)}`, isTruncated: true });
  expect(errors[0].sequence - errors[99].sequence).toBe(99);
});

it('lists and replays set-aside messages', async () => {
  for (const n of ['one', 'two']) await post(host, '/test/event', { n });
  const [first, second] = await api('/set-aside', 'C');
  expect(first).toMatchObject({
    kind: 'event',
    reason: expect.stringContaining('"one"'),
    value: { text: '{"n":"one"}' },
  });
  expect((await ask(host, '/api/pipelines/C/set-aside?limit=1')).json).toEqual([first]);
  expect((await api('/errors', 'C')).map(({ fate }) => fate)).toEqual(['set-aside', 'set-aside']);

  expect(await api('/set-aside/replay', 'C', { ids: [first.id] })).toEqual({ replayed: 1 });
  await eventually(async () => {
    expect(await api('', 'C')).toMatchObject({ replica: { runs: { failed: 3 } }, broker: { setAside: 2 } });
  });
  expect(await api('/set-aside', 'C')).toContainEqual(second);
});

it('filters and pages set-aside messages, gives one whole, and purges', async () => {
  const list = async (query) =>
    (await ask(host, `/api/pipelines/C/set-aside?${new URLSearchParams(query)}`)).json;
  await api('/set-aside/purge', 'C', { all: true });
  const long = 'x'.repeat(20_000);
  for (const n of ['Red 1', 'blue', 'red 2', long]) await post(host, '/test/event', { n });
  const [, , red, last] = await list({});
  expect(await list({ filter: 'RED', offset: 1 })).toEqual([red]);
  expect(await list({ since: red.time })).toContainEqual(red);
  expect(await list({ since: '2999-01-01T00:00:00Z' })).toEqual([]);
  expect(await list({ since: 'yesterday' })).toMatchObject({
    statusCode: 400,
    message: expect.stringContaining('since'),
  });
  expect(await list({ limit: 0 })).toMatchObject({
    statusCode: 400,
    message: expect.stringContaining('limit'),
  });

  expect(last.value.isTruncated).toBe(true);
  const whole = () => ask(host, `/api/pipelines/C/set-aside/${last.id}`);
  expect((await whole()).json).toEqual({ value: `{"n":"${long}"}`, isMasked: false });

  expect(await api('/set-aside/purge', 'C', { all: true, filtre: 'red' })).toMatchObject({ statusCode: 400 });
  expect(await api('/set-aside/purge', 'C', { all: true, filter: 'red ' })).toEqual({ purged: 2 });
  expect(await api('/set-aside/purge', 'C', { ids: [last.id] })).toEqual({ purged: 1 });
  expect([(await whole()).status, (await list({})).length]).toEqual([404, 1]);
});

it('pauses and resumes', async () => {
  expect((await api('/pause', 'A', {})).replica.state).toBe('paused');
  expect(await post(host, '/test/records', [])).toMatchObject({
    status: 503,
    headers: { 'retry-after': '1' },
  });
  expect((await ask(host, '/health')).json.error).toMatchObject({ A: { state: 'paused' } });
  const headers = { 'content-type': 'application/json' };
  expect((await ask(host, '/api/pipelines/A/resume', { method: 'POST', headers })).json.replica.state).toBe(
    'running',
  );
  expect((await post(host, '/test/records', [])).status).toBe(200);
});

it('shows the document after each node of a trial, which leaves no mark', async () => {
  const replicas = async () => (await api('/overview')).dataflows[0].pipelines.map(({ replica }) => replica);
  const before = await replicas();
  const trial = await api('/trial', 'T', { input: '{"body":[{"n":"1"},{"n":"x"}],"last":"2","x":6.0}' });
  expect(trial.steps.map(({ node }) => node.id)).toEqual(['1.1', '1.1', '1', '2', '3', '4', '5', '6', '7']);
  expect(trial.steps[2].document.text).toBe('{"body":[{"n":1}],"last":"2","x":6.0}');
  expect(trial.output.text).toBe('{"body":[{"n":1}],"last":2,"x":6.0}');
  expect(trial.rejected).toMatchObject([{ record: { text: '{"n":"x"}' } }]);

  const failed = await api('/trial', 'T', {
    input: JSON.stringify({ body: Array(300).fill({ n: 1 }), last: 'x' }),
  });
  expect(failed).toMatchObject({ omittedSteps: 100, error: expect.stringContaining('$.last') });
  expect(failed.steps.at(-1)).toMatchObject({ node: { id: '7' }, error: expect.stringContaining('$.last') });

  const output = join(dirname(file), 'out.jsonl');
  expect([await replicas(), await api('/runs', 'T'), await api('/set-aside', 'T')]).toEqual([before, [], []]);
  expect([recorder.requests.length, existsSync(output)]).toEqual([0, false]);
  await post(host, '/test/effects', [{ n: 1 }]);
  expect([recorder.requests.length, existsSync(output)]).toEqual([1, true]);
});

it.each([
  [404, /no pipeline 'Z'/, '/pause', 'Z', {}],
  [409, /X does not run here/, '/trial', 'X', { input: '{}' }],
  [400, /JSON text/, '/trial', 'A', { input: {} }],
  [400, /column/, '/trial', 'A', { input: '{"a":}' }],
  [400, /either/, '/set-aside/replay', 'C', {}],
  [400, /either/, '/set-aside/replay', 'C', { all: true, ids: [] }],
])('answers %d and says why (%s)', async (statusCode, message, route, pipeline, body) => {
  expect(await api(route, pipeline, body)).toMatchObject({
    statusCode,
    message: expect.stringMatching(message),
  });
});

it('shows no secret that a pipeline has put into its document', async () => {
  const answers = [
    await post(host, '/test/secret', { n: 'x' }),
    await post(host, '/test/secret', { n: 'long' }),
  ];
  expect(answers[0].json.body.db).toEqual({ user: 'scada', password: '***', apiKey: '***' });
  expect(answers[1].json.message).toContain('---***…');
  answers.push(await post(host, '/api/pipelines/S/trial', { input: '{}' }));
  for (const pipeline of ['S', 'C'])
    for (const route of ['runs', 'errors', 'set-aside'])
      answers.push(await ask(host, `/api/pipelines/${pipeline}/${route}`));
  await host.waitForLog(/"pipeline":"S".*A run failed/);

  expect((await ask(host, '/api/pipelines/C/set-aside?filter=k3y-01')).json).toEqual([]);
  for (const { id } of await api('/set-aside', 'C'))
    answers.push(await ask(host, `/api/pipelines/C/set-aside/${id}`));
  const shown = answers.map(({ text }) => text).join() + host.stderr;
  expect(shown.match(/scada/g)!.length).toBeGreaterThan(8);
  expect(shown).not.toMatch(/hunter|<pw>|k3y-/);
});
