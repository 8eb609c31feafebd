import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_SETTINGS, YamlFiles } from '@dataflow-host/dataflow';
import { NodeCatalog, Problems } from '@dataflow-host/pipeline';
import { application } from '../../../../test/docs/application';
import { tempFolder } from '../../../../test/support';
import { runTest } from './run-test';
import { TestLoader } from './test-loader';

const TARGET = 'aa0000000000000000000003';
let folder;

/** What is wrong with one test of a pipeline of `nodes`. */
async function faultsOf(nodes, test, head = 'pipeline: p.yaml', triggers = '') {
  folder = tempFolder({
    'p.yaml': `{ triggers: [${triggers}], transformations: [${nodes}] }`,
    'd.yaml': `{ rtId: ${TARGET}, configurations: { c: { v: '\${V}' } }, pipelines: [{ name: P, rtId: ${TARGET}, definition: p.yaml }] }`,
    'ordered.yaml': `{ rtId: ${TARGET}, pipelines: [{ name: P, rtId: ${TARGET}, orderBy: $.k, definition: p.yaml }] }`,
    'in.json': '\ufeff{"a":1.0}',
    't.yaml': `${head}\ntests: [{ name: t, ${test} }]`,
  });
  const problems = new Problems();
  const loader = new TestLoader((await application).get(NodeCatalog), DEFAULT_SETTINGS, problems);
  const [loaded] = await loader.load(new YamlFiles(problems).read(join(folder, 't.yaml')));
  problems.throwIfErrors();
  return runTest(loaded);
}

const EVENT = '{ type: ToPipelineDataEvent@1 }';
const CALL = `{ type: ToPipelineDataEvent@1, targetPipelineRtId: ${TARGET}, awaitResult: true, resultTargetPath: $ }`;
const POST = `{ type: MakeHttpRequest@1, method: POST, url: 'https://a.test/b?c=1', bodyPath: $, retry: { maxAttempts: 2, backoffBaseSeconds: 60 }, headerParameters: [{ name: X-A, value: b }] }`;
const TO_INT =
  '{ type: ConvertDataType@1, description: Read it, path: $.a, targetPath: $.a, valueType: Int }';
const RECORDS = `{ type: ProcessRecords@1, transformations: [${TO_INT}] }`;
const BOOK = "{ type: MakeHttpRequest@1, method: POST, url: 'https://a.test/b', targetPath: $.r }";
const ONCE = `{ type: Once@1, keyPath: $.id, transformations: [${BOOK}] }`;
const REMEMBER = '{ type: Remember@1, keyPath: $.id, path: $.v, previousTargetPath: $.was }';
const RESPOND =
  '{ type: Validate@1, path: $, required: [id] }, { type: Respond@1, status: 201, path: $.id, headers: { X-A: b } }';
const TO_FILE = '{ type: ToFile@1, file: out.jsonl }';

describe('a pipeline test', () => {
  it.each([
    ['', 'input: { a: 1.0, b: x }, expect: { output: { b: x, a: 1.0 } }'],
    ['', 'inputFile: in.json, expect: { output: { a: 1.0 } }'],
    ['', 'input: { a: [{ b: 1, c: 2 }], d: 3 }, expect: { outputContains: { a: [{ b: 1 }] } }'],
    [TO_INT, 'input: { a: x }, expect: { error: WRONG_TYPE }'],
    [TO_INT, 'nodes: [{ node: Read it, result: 7 }], expect: { output: { a: 7 } }'],
    [TO_INT, 'nodes: [{ node: ConvertDataType@1, error: broken }], expect: { error: broken }'],
    [EVENT, 'input: [1], expect: { events: [{ to: broadcast, payload: [1] }], calls: [] }'],
    [
      `${CALL}, ${CALL}`,
      'replies: [{ result: 1 }, { result: 2 }], expect: { output: 2, calls: [{ payload: {} }, { payload: 1 }] }',
    ],
    [
      POST,
      "http: [{ status: 503 }, { url: /b, body: { n: 1.50 } }], expect: { output: { n: 1.50 }, requests: [{ method: post, url: 'https://a.test/b?c=1', headers: { x-a: b }, body: {} }, { url: '/b?c=1' }] }",
    ],
    [POST, 'http: [{ error: connection reset }], expect: { error: acted on it (2 attempts) }'],
    [
      RECORDS,
      'input: { records: [{ a: x }] }, expect: { errorRecords: [{ record: { a: x }, code: WRONG_TYPE, message: $.a }] }',
    ],
    [
      BOOK,
      'http: [{ down: true }, { status: 429 }, { body: ok }], expect: { output: { r: ok }, requests: [{}, {}, {}] }',
    ],
    [BOOK, 'http: [{ status: 503 }], expect: { error: 503, errorKind: Outage, requests: [{}] }'],
    [BOOK, 'http: [{ status: 500 }], expect: { errorKind: Transient }'],
    [BOOK, 'http: [{ status: 422 }], expect: { errorKind: Final }'],
    [TO_FILE, 'nodes: [{ node: ToFile@1, error: full, transient: true }], expect: { errorKind: Transient }'],
    [
      TO_FILE,
      'input: { records: [{ a: 1, b: 2 }] }, expect: { nodes: [{ node: ToFile@1, inputs: [[{ a: 1 }]] }] }',
    ],
    [ONCE, 'input: { id: 7 }, http: [{}], expect: { keys: [{ key: 7, value: done }] }'],
    [
      ONCE,
      'input: { id: 7 }, http: [{ status: 500 }], expect: { error: 500, keys: [{ key: 7, value: null }] }',
    ],
    [
      ONCE,
      'input: { id: 7 }, http: [{ error: reset }], expect: { error: ONCE_UNKNOWN, keys: [{ key: 7, value: unknown }] }',
    ],
    [ONCE, 'input: { id: 7 }, keys: [{ key: 7, value: done }], expect: { requests: [] }'],
    [ONCE, 'input: { id: 7 }, keys: [{ key: 7, value: unknown }], expect: { error: ONCE_UNKNOWN }'],
    [
      REMEMBER,
      'input: { id: a, v: 2 }, keys: [{ key: a, value: 1.0 }], expect: { outputContains: { was: 1.0 }, keys: [{ key: a, value: 2 }] }',
    ],
    [RESPOND, 'input: { id: 7 }, expect: { response: { status: 201, headers: { x-a: b }, body: 7 } }'],
    [RESPOND, 'expect: { response: { status: 400 } }'],
  ])('passes in case %#', async (nodes, test) => expect(await faultsOf(nodes, test)).toEqual([]));

  it.each([
    ['', 'input: { a: 1.0 }, expect: { output: { a: 1 } }', 'output at $.a: expected 1, but got 1.0'],
    ['', "input: { a: '1' }, expect: { output: { a: 1 } }", 'output at $.a: expected 1, but got "1"'],
    ['', 'input: { a: 1 }, expect: { output: {} }', 'output at $.a: expected nothing, but got 1'],
    ['', 'expect: { output: null }', 'output: expected null, but got {}'],
    ['', 'expect: { outputContains: { a: null } }', 'output at $.a: expected null, but got nothing'],
    ['', 'input: [1, 2], expect: { outputContains: [1] }', 'output at $[1]: expected nothing, but got 2'],
    ['', 'expect: { error: x }', 'but the run succeeded with {}'],
    ['', 'replies: [{ result: 1 }], expect: {}', 'The stub in line 2 was never used'],
    [TO_INT, 'input: { a: x }, expect: {}', "Error in node 'PipelineExecution/ConvertDataType@1'"],
    [TO_INT, 'input: { a: x }, expect: { error: other }', "expected 'other', but got WRONG_TYPE"],
    [EVENT, 'expect: { events: [] }', 'expected 0 events, but got 1\n  1. to broadcast: {}'],
    [EVENT, `expect: { events: [{ to: ${TARGET} }] }`, 'event 1, to: expected'],
    [CALL, 'expect: { error: Stub }', `awaits ${TARGET}. Stub it under 'replies'`],
    [
      POST,
      "http: [{ url: '/b?c=2' }, { method: GET }], expect: {}",
      "requests POST https://a.test/b. Stub it under 'http'",
    ],
    [
      POST,
      'http: [{}], expect: { requests: [{ body: { a: 1 } }] }',
      'request 1, body at $.a: expected 1, but got nothing',
    ],
    [RECORDS, 'input: { records: [{ a: x }] }, expect: {}', 'expected 0 error records, but got 1'],
    [
      BOOK,
      'http: [{ status: 422 }], expect: { errorKind: Transient }',
      'expected "Transient", but got "Final"',
    ],
    [BOOK, 'http: [{}], expect: { errorKind: Final }', 'but the run succeeded'],
    [
      TO_INT,
      'input: { a: 1 }, expect: { nodes: [{ node: Read it, inputs: [] }] }',
      'expected 0 Read it inputs, but got 1',
    ],
    [TO_INT, 'input: { a: 1 }, expect: { nodes: [{ node: Raed it, inputs: [] }] }', "no node 'Raed it'"],
    [
      REMEMBER,
      'input: { id: a, v: 2 }, expect: { keys: [{ key: a, value: 1 }] }',
      'key a: expected 1, but got 2',
    ],
    ['', 'keys: [{ key: a, value: 1 }], expect: {}', 'must name one Once@1'],
    [RESPOND, 'input: { id: 7 }, expect: { response: { status: 400 } }', 'status: expected 400, but got 201'],
  ])('fails in case %#', async (nodes, test, fault) =>
    expect((await faultsOf(nodes, test)).join('\n')).toContain(fault),
  );

  it('does not wait out an outage for an HTTP caller', async () => {
    const test = 'http: [{ down: true }], expect: { errorKind: Transient, response: { status: 503 } }';
    expect(await faultsOf(BOOK, test, undefined, '{ type: FromHttpRequest@1 }')).toEqual([]);
  });

  it.each([
    ['{}', '{ headers: { authorization: Bearer test-token } }'],
    [
      '{ url: /token, body: { access_token: t } }, {}',
      '{ url: /token }, { headers: { authorization: Bearer t } }',
    ],
  ])('has an OAuth token with the stubs %s', async (stubs, requests) => {
    const oauth = "{ tokenUrl: 'https://a.test/token', clientId: a, clientSecret: b }";
    const head = `pipeline: p.yaml\nconfigurations: { c: { baseUrl: 'https://a.test', oauth: ${oauth} } }`;
    const node = '{ type: MakeHttpRequest@1, url: /b, apiConfiguration: c }';
    expect(await faultsOf(node, `http: [${stubs}], expect: { requests: [${requests}] }`, head)).toEqual([]);
  });

  it('knows when a schedule fires', async () => {
    const trigger = "{ type: FromSchedule@1, cron: '30 2 * * *', timeZone: Europe/Vienna }";
    const times = '2027-10-31T02:30:00+02:00, 2027-10-31T02:30:00+01:00';
    const test = `expect: { schedule: { after: 2027-10-30T12:00:00Z, times: [${times}] } }`;
    expect(await faultsOf('', test, undefined, trigger)).toEqual([
      'schedule, time 2: expected "2027-10-31T01:30:00Z", but got "2027-11-01T01:30:00Z"',
    ]);
  });

  it.each([
    ['input: { k: 7 }, expect: { orderKey: 7 }', []],
    ['input: { k: a }, expect: { orderKey: b }', ['orderKey: expected "b", but got "a"']],
    ['expect: { error: MISSING_ORDER_KEY, errorKind: Final }', []],
  ])('knows the order key for %s', async (test, faults) => {
    expect(await faultsOf('', test, 'dataflow: ordered.yaml\npipeline: P')).toEqual(faults);
  });

  it('writes to no sink', async () => {
    expect(
      await faultsOf('{ type: ToFile@1, file: out.jsonl }', 'input: { records: [{}] }, expect: {}'),
    ).toEqual([]);
    expect(readdirSync(folder)).not.toContain('out.jsonl');
  });

  it('reads no SFTP server', async () => {
    const list =
      '{ type: SftpList@1, serverConfiguration: s, remoteDirectory: /, filePattern: a, targetPath: $.files }';
    expect(await faultsOf(list, 'expect: {}')).toEqual([expect.stringContaining("Stub it under 'nodes'")]);
    expect(
      await faultsOf(list, 'nodes: [{ node: SftpList@1, result: [] }], expect: { output: { files: [] } }'),
    ).toEqual([]);
  });

  it.each([
    'pipeline: p.yaml\nconfigurations: { c: { v: x } }',
    'dataflow: d.yaml\npipeline: p\nenvironment: { V: x }',
  ])('has configurations with %p', async (head) => {
    const read = '{ type: GetPipelineConfigByWellKnownName@1, wellKnownName: c }';
    expect(await faultsOf(read, 'expect: { output: { v: x } }', head)).toEqual([]);
  });

  it.each([
    ['input: 1', undefined, "'expect' is required"],
    ['expect: { ouput: 1 }', undefined, "Did you mean 'output'?"],
    ['expect: { output: 1, error: x }', undefined, 'not both'],
    ['expect: { events: }', undefined, 'expected a list, but found nothing'],
    ['inputFile: absent.json, expect: {}', undefined, 'no such file'],
    ['expect: {}', 'pipeline: d.yaml', "set 'dataflow'"],
    [
      'expect: {}',
      'dataflow: d.yaml\npipeline: Other\nenvironment: { V: x }',
      "t.yaml:2:11: error: There is no pipeline 'Other'",
    ],
    ['expect: {}', '', "Name the 'pipeline'"],
  ])('with %p does not load', async (test, head, message) =>
    expect(faultsOf('', test, head)).rejects.toThrow(message),
  );
});

describe('a stubbed repository', () => {
  const ID = '0f0000000000000000000001';
  const MODEL =
    'model: { Farm/Pump: { Flow: Double, State: { Idle: 0, Running: 2 }, Place: Farm/Place }, Farm/Place: { Zip: Int } }';
  const FIND = '{ type: GetRtEntitiesByType@1, ckTypeId: Farm/Pump }';
  const INSERT = `{ type: CreateUpdateInfo@1, ckTypeId: Farm/Pump, updateKind: Insert, rtIdPath: id, generateRtId: true, targetPath: u, targetValueKind: Array,
      attributeUpdates: [{ attributeName: state, value: Running }, { attributeName: place.zip, value: 4020 }] },
    { type: CreateAssociationUpdate@1, updateKind: Create, associationRoleId: System/ParentChild, originCkTypeId: Farm/Pump,
      originRtIdPath: 'u[0].RtId', targetCkTypeId: Farm/Field, targetRtId: ${ID}, targetPath: a, targetValueKind: Array },
    { type: ApplyChanges@2, entityUpdatesPath: u, associationUpdatesPath: a }`;
  const changes = (state) =>
    `changes: [{ kind: Insert, attributes: { State: ${state}, Place: { Attributes: { Zip: 4020 } } } }, { origin: '${'1'.padStart(24, '0')}', target: ${ID} }]`;

  it.each([
    [
      FIND,
      `${MODEL}, queries: [{ entities: [{ rtId: ${ID}, attributes: { flow: 5 } }] }]`,
      'outputContains: { Items: [{ Attributes: { Flow: 5.0 } }] }',
      [],
    ],
    [INSERT, MODEL, changes(2), []],
    [INSERT, MODEL, changes(0), ['change 1 at $.attributes.State: expected 0, but got 2']],
    [
      FIND,
      '',
      'error: NO_STUB',
      ["The pipeline needs the attributes of Farm/Pump. List them under 'repository.model'."],
    ],
    [
      FIND,
      MODEL,
      'error: NO_STUB',
      ["The pipeline looks for Farm/Pump. Stub it under 'repository.queries'."],
    ],
  ])('answers and keeps the changes in case %#', async (nodes, stub, expected, faults) =>
    expect(await faultsOf(nodes, `repository: { ${stub} }, expect: { ${expected} }`)).toEqual(faults),
  );
});
