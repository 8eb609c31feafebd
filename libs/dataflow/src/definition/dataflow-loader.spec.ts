import { symlinkSync } from 'node:fs';
import { formatProblem } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { application } from '../../../../test/docs/application';
import { tempFolder } from '../../../../test/support';
import { checkSelfContained } from './check-dataflow';
import { DataflowLoader } from './dataflow-loader';

const id = (number) => `${number}`.padStart(24, '0');
const LISTEN = 'triggers: [{ type: FromPipelineDataEvent@1 }]';
const send = (to?) => `{ type: ToPipelineDataEvent@1, ${to ? `targetPipelineRtId: ${id(to)}` : ''} }`;
const listening = (...nodes) => `definition: { ${LISTEN}, transformations: [${nodes.join()}] }`;
/** Pipeline n is named Pn and stands in line n + 2. */
const dataflow = (...entries) =>
  `rtId: ${id(100)}\npipelines:\n${entries.map((entry, i) => `  - { name: P${i + 1}, rtId: ${id(i + 1)}, ${entry} }\n`).join('')}`;

async function load(files, settings = {}) {
  const folder = tempFolder(typeof files === 'string' ? { 'd.yaml': files } : files);
  const result = (await application)
    .get(DataflowLoader)
    .load([folder], { environment: {}, tenantId: 't', ...settings });
  const said = () =>
    result.problems.all
      .filter(({ severity }) => severity !== 'note')
      .map((problem) => formatProblem(problem).replaceAll(`${folder}/`, ''));
  return { ...result, said, pipelines: result.dataflows.flatMap(({ pipelines }) => pipelines) };
}

describe('a DataFlow file', () => {
  it('takes a pipeline from a file, inline, as text or from nowhere', async () => {
    const { pipelines, said, otherFiles } = await load({
      'flow/d.yml': dataflow(
        'definition: ..\\p.yaml',
        listening(),
        `definition: "${LISTEN}\\n"`,
        'events: Topic',
      ),
      'p.yaml': `\ufeff${LISTEN}\r\n`,
      'compose.yaml': 'services: {}',
      '..data/d.yaml': dataflow(''),
    });
    expect([said(), otherFiles]).toEqual([[], []]);
    expect(pipelines.map(({ placement }) => placement)).toEqual(['here', 'here', 'here', 'elsewhere']);
    expect(pipelines[3]).toMatchObject({ events: 'topic', address: { tenantId: 't', pipelineRtId: id(4) } });
  });

  it('is found once in a folder that links to itself', async () => {
    const folder = tempFolder({ 'a/d.yaml': dataflow('') });
    symlinkSync(folder, `${folder}/a/up`);
    const { dataflows, problems } = (await application)
      .get(DataflowLoader)
      .load([folder], { environment: {}, tenantId: 't' });
    expect([dataflows.length, problems.all]).toEqual([1, []]);
  });

  it('reads variables everywhere but in pipelines', async () => {
    const pipeline = listening("{ type: Group@1, description: '${N}' }");
    const text = `${dataflow(`concurrency: '\${N}', ${pipeline}`)}configurations: { c: { definition: ['\${N}'] } }`;
    const { pipelines, dataflows } = await load(text, { environment: { N: '3' } });
    expect(pipelines[0].concurrency).toBe(3);
    expect(pipelines[0].compile().nodes).toMatchObject([{ description: '${N}' }]);
    expect(JSON.stringify([...dataflows[0].configurations.get('c')['entries']])).toContain('"text":"3"');
  });

  it.each([
    [['definition: absent.yaml'], /^d.yaml:3:\d+: error: Cannot read absent.yaml: there is no such file/],
    [['definition: '], /:3:.*The definition is empty/],
    [["concurrency: '${N}'"], /:3:.*variable N is not set/],
    [[listening(send(9999999999))], /:3:.*has no pipeline 0+9{10}/],
    [
      [listening(send(2)), 'definition: { triggers: [{ type: FromExecutePipelineCommand@1 }] }'],
      /:3:.*P2 has no FromPipelineDataEvent@1/,
    ],
    [[listening(send(2)), 'events: none'], /:3:.*P2 takes no events/],
    [['errorPipeline: P22', ''], /:3:.*no pipeline 'P22'. Did you mean 'P2'/],
    [['errorPipeline: P2', 'errorPipeline: P3', ''], /:4:.*warning: P2 is an error pipeline/],
    [['definition: { transformations: [] }'], /warning: P1 has no trigger/],
    [[listening(send(2)), listening(send(3)), listening(send(1))], /:5:.*warning: .*P1 → P2 → P3 → P1/],
    [
      [listening(send()), listening(`{ type: Group@1, transformations: [${send()}] }`)],
      /error: .*without end: P1 → P2 → P1/,
    ],
    [
      [listening(send()), listening(`{ type: If@1, transformations: [${send()}] }`)],
      /warning: .*form a cycle/,
    ],
  ])('with %j has one problem', async (entries, problem) => {
    expect((await load(dataflow(...entries))).said()).toEqual([expect.stringMatching(problem)]);
  });

  it('may share ids only with another tenant', async () => {
    expect((await load({ 'a.yaml': dataflow(''), 'b.yaml': `tenantId: T\n${dataflow('')}` })).said()).toEqual(
      [
        expect.stringMatching(/^b.yaml:2:7: error: The DataFlow id .* duplicate: .* a.yaml:1$/),
        expect.stringMatching(/^b.yaml:4:\d+: error: The pipeline id .* duplicate: P1 has it at a.yaml:3$/),
      ],
    );
    expect((await load({ 'a.yaml': dataflow(''), 'b.yaml': `tenantId: u\n${dataflow('')}` })).said()).toEqual(
      [],
    );
  });

  it('leaves unchosen pipelines uncompiled, and then needs a broker', async () => {
    const { dataflows, problems, said } = await load(
      dataflow(listening(send(2)), listening('{ type: ExecuteCSharp@1 }')),
      { only: ['p1'] },
    );
    expect(said()).toEqual([]);
    checkSelfContained(dataflows, problems);
    expect(said()).toEqual([expect.stringContaining('P1 sends to P2, which runs elsewhere')]);
  });

  it('has fingerprints that follow the meaning and not the layout', async () => {
    const folder = tempFolder({
      'a.yaml': dataflow(listening(send())),
      'b.yaml': `# moved\n${dataflow(listening(send()))}`,
      'c.yaml': dataflow(listening()),
    });
    const loader = (await application).get(DataflowLoader);
    const [a, b, c] = ['a', 'b', 'c'].map(
      (name) =>
        loader.load([`${folder}/${name}.yaml`], { environment: {}, tenantId: 't' }).dataflows[0].pipelines[0]
          .fingerprints,
    );
    expect(b).toEqual(a);
    expect([c.triggers === a.triggers, c.transformations === a.transformations]).toEqual([true, false]);
  });
});

const link = (role, to) => `{ roleId: ${role}, targetRtId: ${id(to)} }`;
const entity = (number, type, links, attributes = {}) =>
  `  - rtId: ${id(number)}\n    ckTypeId: System.Communication/${type}\n    associations: [${links.join()}]\n    attributes:\n` +
  Object.entries(attributes)
    .map(([name, value]) => `      - id: ${name}\n        value: ${value}\n`)
    .join('');
const TICK = 'triggers:\n  - type: FromPipelineTriggerEvent@1';
const pipeline = (number, { links = [], definition = TICK, enabled = true } = {}) =>
  entity(number, 'Pipeline', [link('System/ParentChild', 100), ...links], {
    'System/Enabled': enabled,
    'System.Communication/PipelineDefinition': `>-\n${definition.replace(/^/gm, ' '.repeat(10))}`,
  });
const cron = (number, expression, enabled = true) =>
  entity(number, 'PipelineTrigger', [link('System.Communication/Triggers', 1)], {
    'System/Enabled': enabled,
    'System.Bot/CronExpression': `'${expression}'`,
  });
const importRt = (...entities) => `entities:\n${entities.join('')}`;

describe('an ImportRt file', () => {
  it('places pipelines by adapter, and compiles only those that run here', async () => {
    const on = (adapter) => [link('System.Communication/Executes', adapter)];
    const definition = 'transformations:\n  - type: ExecuteCSharp@1';
    const text = importRt(
      pipeline(1, { links: on(50) }),
      pipeline(2, { links: on(51), definition }),
      pipeline(3, { links: on(50), definition, enabled: false }),
    );
    const { pipelines, said } = await load(text, { adapterRtId: id(50) });
    expect([pipelines.map(({ placement }) => placement), said()]).toEqual([
      ['here', 'elsewhere', 'disabled'],
      [],
    ]);
    expect((await load(text)).said()).toContainEqual(
      expect.stringMatching(/^d.yaml:21:21: error: ExecuteCSharp@1 exists only on .NET/),
    );
  });

  it('joins entities across files, with or without versions in their names', async () => {
    const { dataflows, pipelines, said } = await load({
      'a.yaml': importRt(pipeline(1, { links: [link('System.Communication/Uses', 7)] })),
      'b.yaml': importRt(
        entity(100, 'DataFlow-1', [], { 'System-2.0.1/Name-1': 'Greenhouse' }),
        `${entity(7, 'SftpConfiguration', [], { 'System.Communication/Host': 'h' })}    rtWellKnownName: Server\n`,
        cron(8, '0 0 6 * * ?'),
        cron(9, '0 0 7 * * ?', false),
      ),
    });
    expect([said(), dataflows[0].name, pipelines[0].schedules]).toEqual([[], 'Greenhouse', ['0 0 6 * * ?']]);
    expect([...dataflows[0].configurations.get('Server')['entries'].keys()]).toEqual(['Host']);
  });

  it.each([
    'System.Communication/MeshPipeline',
    'System.Communication/EdgePipeline',
    'System.Communication-1.0.0/MeshPipeline-1.0.0',
  ])('reads the older type %s', async (type) => {
    const { said, dataflows, pipelines } = await load(
      importRt(
        pipeline(1).replace('System.Communication/Pipeline\n', `${type}\n`),
        entity(100, 'DataPipeline', [], { 'System/Name': 'Greenhouse' }),
        cron(8, '@every_minute').replace('PipelineTrigger', 'DataPipelineTrigger'),
      ),
    );
    expect([said(), dataflows[0].name, pipelines[0].schedules]).toEqual([
      [],
      'Greenhouse',
      ['@every_minute'],
    ]);
  });

  it.each([
    [
      [pipeline(1).replace('/Pipeline\n', '/Pipelin\n')],
      /^d.yaml:3:15: error: .*definition, which is not loaded/,
    ],
    [
      [pipeline(1), cron(2, '@daily').replace('PipelineTrigger', 'Timer')],
      /warning: .*has a cron expression/,
    ],
    [[pipeline(1), pipeline(1)], /^d.yaml:12:11: error: .*already used at d.yaml:2$/],
    [[pipeline(1), cron(2, '0 0 25 * * ?')], /^d.yaml:19:16: error: Not a cron expression/],
    [[pipeline(1), cron(2, '')], /Not a cron expression/],
    [
      [pipeline(1, { definition: LISTEN }), cron(2, '* * * * *')],
      /warning: .*needs FromPipelineTriggerEvent@1/,
    ],
    [[entity(1, 'Pipeline', [])], /needs a System\/ParentChild association/],
    [
      [entity(1, 'Pipeline', [link('System/ParentChild', 100)])],
      /has no System.Communication\/PipelineDefinition/,
    ],
    [
      [pipeline(1, { definition: `${TICK}\n    descripton: x` })],
      /^d.yaml:12:15: error: .*Did you mean 'description'/,
    ],
  ])('has one problem in case %#', async (entities, problem) => {
    expect((await load(importRt(...entities))).said()).toEqual([expect.stringMatching(problem)]);
  });
});

it('a file with any piece changed gives a DataFlow or problems, and never a crash', async () => {
  const texts = [
    `${dataflow(`errorPipeline: P2, ${listening(send(2))}`, listening())}configurations: { c: { a: 1 } }`,
    importRt(pipeline(1, { links: [link('System.Communication/Uses', 2)] }), cron(2, '* * * * *')),
  ];
  const piece = fc.constantFrom('', '~', '[]', '{}', '[~]', '[[]]', '{ a: 1 }', 'x', "''", id(2));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...texts), fc.nat(), piece, async (text, at, replacement) => {
      const spots = [...text.matchAll(/[\w@./]+|(?=(\[[^[\]]*\]|\{[^{}]*\}))/g)];
      const { 0: word, 1: container = word, index } = spots[at % spots.length];
      const { problems } = await load(
        text.slice(0, index) + replacement + text.slice(index + container.length),
      );
      for (const problem of problems.all)
        expect(formatProblem(problem)).not.toMatch(/undefined|\[object|NaN/);
    }),
    { seed: 3, numRuns: 400 },
  );
});

describe('routes and ports', () => {
  const trigger = (options) => `definition: { triggers: [{ ${options} }] }`;
  const route = (path, method = 'Post') =>
    trigger(`type: FromHttpRequest@1, method: ${method}, path: ${path}`);
  const receivers = (...settings) =>
    dataflow(...settings.map((_, i) => trigger(`type: FromSdcRpc@1, configuration: c${i}`))) +
    `configurations: { ${settings.map((setting, i) => `c${i}: { rpcId: x, ${setting} }`).join()} }`;

  it('refuses a second use of a route, however it is spelled', async () => {
    const { said } = await load(dataflow(route('/in'), route('/in', 'Get'), route('IN/')));
    expect(said()).toEqual([
      expect.stringMatching(
        /^d.yaml:5:\d+: error: The route POST \/t\/in is a duplicate: P1 has it at d.yaml:3$/,
      ),
    ]);
  });

  it('lets another tenant, or a pipeline that runs elsewhere, have the same route', async () => {
    const one = dataflow(route('/in'));
    expect((await load({ 'a.yaml': one, 'b.yaml': `tenantId: other\n${one}` })).said()).toEqual([]);
    expect((await load(dataflow(route('/in'), route('/in')), { only: ['P2'] })).said()).toEqual([]);
  });

  it.each([
    ['port: 1', 'port: 1', 1],
    ['port: 1', 'port: 1, bind: 0.0.0.0', 1],
    ['port: 1, bind: "::"', 'port: 1', 1],
    ['port: 1', 'port: 1, bind: 127.0.0.2', 0],
    ['port: 1', 'port: 2', 0],
  ])('finds of the receivers { %s } and { %s } %d in the way', async (first, second, count) => {
    const { said } = await load(receivers(first, second));
    expect(said()).toEqual(Array(count).fill(expect.stringContaining('The port 1 is a duplicate: P1')));
  });
});
