import { formatProblem, parseDocument, PipelineCompiler, stringifyJson } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { application } from '../../../../test/docs/application';
import { newRun } from '../../../../test/engine/run-pipeline';
import { broadcastTargets } from '../definition/dataflow-definition';
import { secretsOfDataflow } from '../monitoring';
import { loadDeployment } from './load-deployment';

const id = (number) => `${number}`.padStart(24, 'a');
const [FLOW, OTHER_FLOW] = [id(100), id(200)];
const listening = (...transformations) =>
  stringify({ triggers: [{ type: 'FromPipelineDataEvent@1' }], transformations });
const send = (to?) => ({ type: 'ToPipelineDataEvent@1', targetPipelineRtId: to && id(to) });
const showing = listening({
  type: 'GetPipelineConfigByWellKnownName@1',
  wellKnownName: 'scada',
  targetPath: '$',
});

/** Pipeline n has the rtId `id(n)`. */
async function load(pipelines: any[], settings: unknown = '', more = {}) {
  const texts = pipelines.map((each, index) => ({
    rtId: id(index + 1),
    dataFlowRtId: each.flow ?? FLOW,
    definition: each.yaml ?? each,
    isRunning: each.isRunning,
    entities: new Map<string, string>(
      Object.entries(each.uses ?? {}).map(([name, value]) => [
        name,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    ),
  }));
  const loaded = loadDeployment(
    { settings: typeof settings === 'string' ? settings : stringify(settings), pipelines: texts },
    (await application).get(PipelineCompiler),
    { environment: { KEY: 'from-env' }, tenantId: 't', broker: {} as any, ...more },
  );
  const all = loaded.dataflows.flatMap(({ pipelines }) => pipelines);
  const pipeline = (number) => all.find(({ address }) => address.pipelineRtId === id(number))!;
  const errorsOf = (number) => loaded.errors.get(id(number))?.map(formatProblem);
  const output = async (number) =>
    JSON.parse(stringifyJson(await pipeline(number).compile!().execute(parseDocument('{}'), newRun())));
  return { ...loaded, pipeline, errorsOf, output };
}

describe('the configurations of a deployed pipeline', () => {
  it('are its own, with attributes at the top level and the written members added', async () => {
    const scada = (Password) => ({
      host: 'old',
      port: null,
      attributes: { Host: 'h', Password, Unset: null },
    });
    const { output, dataflows, errorsOf } = await load(
      [
        { yaml: showing, uses: { Scada: scada('one ${KEY}') } },
        { yaml: showing, uses: { Scada: scada('007') } },
      ],
      { configurations: { SCADA: { hostKey: '${KEY}', HOST: 'written' } } },
    );
    expect(errorsOf(1)).toBeUndefined();
    expect(await output(1)).toEqual({
      host: 'written',
      password: 'one ${KEY}',
      hostKey: 'from-env',
      attributes: scada('one ${KEY}').attributes,
    });
    expect((await output(2)).password).toBe('007');
    expect([...secretsOfDataflow(dataflows[0]!)]).toEqual(expect.arrayContaining(['one ${KEY}', '007']));
  });

  it("do not include another pipeline's, and are never quoted", async () => {
    const { errorsOf } = await load([
      { yaml: showing, uses: { Scada: {} } },
      showing,
      { yaml: listening(), uses: { Bad: '{"password":"hunter2' } },
    ]);
    expect([1, 2, 3].map(errorsOf)).toEqual([
      undefined,
      [expect.stringContaining("There is no configuration named 'scada'")],
      [`pipeline ${id(3)}:1:1: error: The configuration 'Bad' is not a JSON object`],
    ]);
  });

  it('can be the store', async () => {
    const once = listening({ type: 'Once@1', keyPath: '$.id', keep: '1.00:00:00', transformations: [] });
    const pipelines = [{ yaml: once, uses: { Db: { attributes: { Url: 'postgres://127.0.0.1/db' } } } }];
    expect((await load(pipelines)).errorsOf(1)).toEqual([expect.stringContaining('store')]);
    expect(await load(pipelines, { store: 'db' })).toMatchObject({ errors: new Map(), settingsErrors: [] });
  });
});

describe("an adapter's settings", () => {
  it('hold for every DataFlow unless they name one, which wins', async () => {
    const { pipeline, dataflows, settingsErrors } = await load(
      [listening(), { yaml: listening(), flow: OTHER_FLOW }],
      [
        { rtId: FLOW.toUpperCase(), name: 'Orders', pipelines: [{ rtId: id(1), concurrency: 2 }] },
        {
          pipelines: [
            { rtId: id(1), name: 'Book', concurrency: 1, errorPipeline: 'problems' },
            { rtId: id(2), name: 'Other' },
            { rtId: id(8), name: 'Problems' },
            { rtId: id(9), name: 'Not deployed' },
          ],
        },
      ],
    );
    expect(settingsErrors).toEqual([]);
    expect(pipeline(1)).toMatchObject({ name: 'Book', concurrency: 2, errorPipelineRtId: id(8) });
    expect(dataflows.map(({ name, pipelines }) => [name, ...pipelines.map(({ name }) => name)])).toEqual([
      ['Orders', 'Book', 'Problems'],
      [OTHER_FLOW, 'Other'],
    ]);
  });

  it('take every option of a DataFlow file', async () => {
    const options = { redelivery: ['00:01:00'], orderBy: '$.customer', partitions: 4, businessKey: '$.id' };
    const { pipeline } = await load([listening()], { pipelines: [{ rtId: id(1), ...options }] });
    expect(pipeline(1)).toMatchObject({
      errors: [],
      redelivery: [60_000],
      orderBy: { text: '$.customer' },
      partitions: 4,
      businessKey: { text: '$.id' },
    });
  });

  it.each(['', ' \r\n', '# later', 'null', '{}', '[]', '\ufeffname: Orders\r\n'])(
    'may be %j',
    async (text) => {
      expect((await load([listening()], text)).pipeline(1).compile).toBeDefined();
    },
  );

  it.each([
    ['free text', "1:1: error: Expected options as 'name: value'"],
    ['pipeline: []', "1:1: error: Unknown option 'pipeline'"],
    ['pipelines: {}', "1:12: error: Option 'pipelines': expected a list"],
    ['pipelines: [{ name: Book }]', "1:13: error: The option 'rtId' must be"],
    ['rtId: orders', "1:7: error: The option 'rtId' must be"],
    ['tenantId: another', '1:11: error: The adapter belongs to the tenant t'],
    [`pipelines: [{ rtId: ${id(1)}, definition: x.yaml }]`, 'Definitions come from Studio'],
    [`pipelines: [{ rtId: ${id(1)} }, { rtId: ${id(1)} }]`, 'is listed twice'],
    [`pipelines: [{ rtId: ${id(1)}, errorPipeline: Nobody }]`, 'Nobody'],
    ['configurations: { a: "${file:/etc/hostname}" }', 'file'],
  ])('keep all from starting for %j', async (text, message) => {
    const { settingsErrors, pipeline } = await load([listening()], text);
    expect(settingsErrors.map(formatProblem)).toEqual([expect.stringContaining(message)]);
    expect([settingsErrors[0]!.place.file, pipeline(1).compile]).toEqual(['adapterConfiguration', undefined]);
  });
});

describe('a deployed pipeline', () => {
  it('may send to any id, but broadcasts only to what is deployed here or listed for its DataFlow', async () => {
    const settings = [{ rtId: FLOW, pipelines: [{ rtId: id(7) }] }, { pipelines: [{ rtId: id(8) }] }];
    const { dataflows, pipeline, errors } = await load([listening(send(), send(9)), listening()], settings);
    expect([errors.size, pipeline(9).placement]).toEqual([0, 'elsewhere']);
    expect(broadcastTargets(dataflows[0]!, pipeline(1))).toEqual([pipeline(2), pipeline(7)]);
  });

  it('keeps its route from a newcomer', async () => {
    const yaml = 'triggers: [{ type: FromHttpRequest@1, path: /orders }]';
    const { errorsOf } = await load([yaml, { yaml, isRunning: true, flow: OTHER_FLOW }]);
    expect([errorsOf(1), errorsOf(2)]).toEqual([[expect.stringContaining('is a duplicate')], undefined]);
  });

  it('needs a broker to send elsewhere', async () => {
    const { errorsOf } = await load([listening(send(9))], '', { broker: undefined });
    expect(errorsOf(1)).toEqual([expect.stringContaining('That needs a broker')]);
  });

  it.each(['', 'package.json', '[', '- a', 'null'])('fails alone for the definition %j', async (text) => {
    const { pipeline, errorsOf, settingsErrors } = await load([listening(send(2)), text]);
    expect([errorsOf(1), settingsErrors, pipeline(2).compile]).toEqual([undefined, [], undefined]);
    expect(errorsOf(2)![0]).toMatch(new RegExp(`^pipeline ${id(2)}:1:\\d+: error`));
  });

  it('either compiles or has errors, whatever the texts are', async () => {
    const keys = fc.constantFrom(
      'rtId',
      'pipelines',
      'configurations',
      'name',
      'errorPipeline',
      'store',
      'triggers',
      'attributes',
    );
    const value = fc.anything({
      key: keys,
      values: [fc.constantFrom(null, 1, 'x', '${', id(1), FLOW)],
      maxDepth: 3,
    });
    const text = fc.oneof(
      fc.string(),
      value.map((each) => JSON.stringify(each)),
    );
    await fc.assert(
      fc.asyncProperty(text, text, text, async (settings, yaml, entity) => {
        const { pipeline } = await load([{ yaml: listening(), uses: { entity } }, yaml], settings);
        for (const { compile, errors } of [pipeline(1), pipeline(2)])
          expect(!compile).toBe(errors.length > 0);
      }),
      { seed: 14, numRuns: 200 },
    );
  });
});
