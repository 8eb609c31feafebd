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
async function faultsOf(nodes, test, head = 'pipeline: p.yaml') {
  folder = tempFolder({
    'p.yaml': `transformations: [${nodes}]`,
    'd.yaml': `{ rtId: ${TARGET}, configurations: { c: { v: '\${V}' } }, pipelines: [{ name: P, rtId: ${TARGET}, definition: p.yaml }] }`,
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
    [POST, 'http: [{ error: connection reset }], expect: { error: connection reset (2 attempts) }'],
    [
      RECORDS,
      'input: { records: [{ a: x }] }, expect: { errorRecords: [{ record: { a: x }, code: WRONG_TYPE, message: $.a }] }',
    ],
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
  ])('fails in case %#', async (nodes, test, fault) =>
    expect((await faultsOf(nodes, test)).join('\n')).toContain(fault),
  );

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
