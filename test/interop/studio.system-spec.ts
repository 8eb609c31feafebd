import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Host, newVhost, sharedBroker, tempFolder } from '../support';
import {
  controllerHealth,
  executionsOf,
  ON_EXECUTE,
  spawnAdapter,
  statusLineOf,
  yamlOf,
} from './adapter-host';
import { type Controller, startController, type StudioPipeline } from './controller';
import { callOn, ON_DATA, sendTo, setTrue } from './data-flow';
import { commandExchange, DATA_FLOW, rtId } from './names';
import { type Peer, startPeer } from './peer';

const [INTAKE, PRICING, PROBLEMS, DOTNET] = [1, 2, 3, 4].map(rtId) as [string, string, string, string];
const PASSWORD = 'correct "horse" ${battery}';
const ROOT = '0:PipelineExecution';

const intake: StudioPipeline = {
  rtId: INTAKE,
  uses: { Erp: { rtWellKnownName: 'Erp', attributes: { User: 'importer', Password: PASSWORD } } },
  yaml: yamlOf(
    ON_EXECUTE,
    {
      type: 'ForEach@1',
      description: 'Each line',
      iterationPath: '$.lines',
      targetPath: '$.lines',
      transformations: [
        {
          type: 'If@1',
          path: '$.key.kind',
          value: 'part',
          transformations: [
            { type: 'ConvertDataType@1', path: '$.key.n', targetPath: '$.key.n', valueType: 'Int' },
          ],
        },
      ],
    },
    callOn(DOTNET, { path: '$.lines', targetPath: '$.lines', resultTargetPath: '$.quote' }),
    { type: 'GetPipelineConfigByWellKnownName@1', wellKnownName: 'erp', targetPath: '$.erp' },
    { type: 'Logger@1', messagePath: '$.erp.password' },
    { type: 'SetPipelineExecutionResult@1', path: '$' },
  ),
};
const pricing = (mark: string): StudioPipeline => ({
  rtId: PRICING,
  yaml: yamlOf(ON_DATA, setTrue(`$.${mark}`)),
});
const INPUT = JSON.stringify({ lines: [{ kind: 'text' }, { kind: 'part', n: '2' }] });

const stateDir = tempFolder();
let controller: Controller;
let url: string;
let peer: Peer;
let host: Host;

beforeAll(async () => {
  url = await newVhost();
  [controller, peer] = await Promise.all([startController(), startPeer({ url })]);
  await peer.listen(DOTNET, ['command', 'queue']);
  host = await spawnAdapter(controller, { DATAFLOW_BROKER_URL: url, DATAFLOW_STATE_DIR: stateDir });
  await controller.online();
});

async function deploy(pipelines: StudioPipeline[], adapterConfiguration?: string) {
  const result = await controller.deploy({ pipelines, adapterConfiguration });
  await host.ready();
  return result;
}

async function execute(input: string, isDryRun = false) {
  const { pipelineExecutionId } = await peer.execute(INTAKE, { input, isDryRun });
  return controller.until(
    ({ executions }) => executions[pipelineExecutionId!]?.end && executions[pipelineExecutionId!],
  );
}

const priced = async () => Object.keys(JSON.parse((await peer.call(PRICING, '{}')).result!));

describe('an adapter that Studio deploys to', () => {
  it('is configured without any pipeline, and sends samples', async () => {
    const { results, samples } = await controller.until((state) => state.samples.length && state);
    expect(results).toEqual([{ isSuccess: true, errorMessages: [] }]);
    expect(samples[0].workingSetBytes).toBeGreaterThan(samples[0].gcHeapBytes);
    expect(await controllerHealth(host)).toMatchObject({ status: 'up', holdsConnection: true });
  });

  it('runs a pipeline by hand that calls one on .NET, wakes that first, and reports the result', async () => {
    expect(await deploy([intake, pricing('first')])).toEqual({ isSuccess: true, errorMessages: [] });
    const { start, end, points } = await execute(INPUT);
    expect([start.triggerType, end.status, points]).toEqual(['Manual', 'Completed', {}]);
    expect(JSON.parse(end.outputData)).toMatchObject({
      quote: { lines: [{ kind: 'text' }, { n: 2 }] },
      erp: { user: 'importer', password: '***', attributes: { Password: '***' } },
    });
    expect(await priced()).toEqual(['first']);
    await execute(INPUT);
    const state = await controller.until((state) => executionsOf(state, PRICING)[0]?.end && state);
    expect(executionsOf(state, PRICING)).toMatchObject([
      { status: 'Completed', start: { triggerType: 'Event' } },
    ]);
    expect(state.woken).toEqual([DOTNET]);
  });

  it('shows the tree of a debugged run, without its secrets', async () => {
    await deploy([{ ...intake, debug: true }, pricing('first')]);
    const { points } = await execute(INPUT);
    const loop = `${ROOT}/0:ForEach@1`;
    expect(Object.keys(points).sort()).toEqual([
      ROOT,
      loop,
      `${loop}/[0]`,
      `${loop}/[0]/0:If@1`,
      `${loop}/[1]`,
      `${loop}/[1]/0:If@1`,
      `${loop}/[1]/0:If@1/0:ConvertDataType@1`,
      `${ROOT}/1:ToPipelineDataEvent@1`,
      `${ROOT}/2:GetPipelineConfigByWellKnownName@1`,
      `${ROOT}/3:Logger@1`,
      `${ROOT}/4:SetPipelineExecutionResult@1`,
    ]);
    expect(points[ROOT].input).toBe(INPUT);
    expect(points[loop].description).toBe('Each line');
    const round = points[`${loop}/[1]`];
    expect(round).toMatchObject({ nodePath: 'PipelineExecution/ForEach@1/[1]', sequenceNumber: 1 });
    expect(JSON.parse(round.output)).toEqual({ key: { kind: 'part', n: 2 }, full: JSON.parse(INPUT) });
    expect(points[ROOT].redactedPaths).toContain('$.output.erp.password');
    expect(points[`${ROOT}/3:Logger@1`].messages).toMatchObject([
      { severity: 'Information', message: '***' },
    ]);
  });

  it('shows where a debugged run failed', async () => {
    const { end, points } = await execute('{"lines":[{"kind":"part","n":"many"}]}');
    expect(end).toMatchObject({ status: 'Failed', errorMessage: expect.stringContaining('many') });
    expect(Object.values<any>(points).map(({ output }) => output)).toEqual([null, null, null, null, null]);
    const { messages } = points[`${ROOT}/0:ForEach@1/[0]/0:If@1/0:ConvertDataType@1`];
    expect(messages).toMatchObject([{ severity: 'Error', message: expect.stringContaining('many') }]);
  });

  it('reports what a dry run would have done, with debugging off', async () => {
    await deploy([intake, pricing('first')]);
    const calls = peer.receivedBy(DOTNET).length;
    const point = (await execute(INPUT, true)).points[`${ROOT}/1:ToPipelineDataEvent@1`];
    expect(point).toMatchObject({
      dryRunNodeTypeName: 'ToPipelineDataEvent@1',
      dryRunIntent: expect.stringContaining(DOTNET),
    });
    expect(peer.receivedBy(DOTNET)).toHaveLength(calls);
  });

  it('takes an edit, and keeps it running when the next one is broken', async () => {
    await deploy([pricing('second'), intake]);
    expect(await priced()).toEqual(['second']);

    const broken = { rtId: PRICING, yaml: pricing('third').yaml!.replace('targetPath', 'targetPth') };
    const unreadable = { rtId: PROBLEMS, yaml: 'triggers: [' };
    for (const pipelines of [
      [intake, broken, unreadable],
      [broken, unreadable],
    ]) {
      const { isSuccess, errorMessages } = await deploy(pipelines);
      expect(isSuccess).toBe(false);
      expect(errorMessages).toMatchObject([
        {
          errorCategory: 'Deserialization',
          dataFlowRtId: DATA_FLOW,
          pipelineRtEntityId: { rtId: PRICING },
          errorMessage: expect.stringMatching(
            /:5:5: error: Unknown option 'targetPth'.*\nThe previous version keeps running\.$/,
          ),
        },
        {
          pipelineRtEntityId: { rtId: PROBLEMS },
          errorMessage: expect.stringMatching(/:1:\d+: .*\nThe pipeline is not running\.$/),
        },
      ]);
      expect(await priced()).toEqual(['second']);
    }
    expect(await controllerHealth(host)).toMatchObject({
      status: 'down',
      reason: expect.stringContaining('targetPth'),
    });
    await controller.until((state) => statusLineOf(state, PRICING)?.isError);
  });

  it('takes names and an error pipeline from adapterConfiguration, and keeps them when that is broken', async () => {
    const failing = { type: 'ConvertDataType@1', path: '$.n', targetPath: '$.n', valueType: 'Int' };
    const pipelines = [
      { rtId: PRICING, yaml: yamlOf(ON_DATA, failing) },
      { rtId: PROBLEMS, yaml: yamlOf(ON_DATA, sendTo(DOTNET)) },
    ];
    const settings = `pipelines:\n  - { rtId: ${PRICING}, name: Pricing, errorPipeline: ${PROBLEMS} }`;
    expect((await deploy(pipelines, settings)).isSuccess).toBe(true);
    const { errorMessages } = await deploy([...pipelines, intake], settings.replace('name', 'nam'));
    expect(errorMessages).toMatchObject([
      {
        pipelineRtEntityId: null,
        errorMessage: expect.stringMatching(/^adapterConfiguration:2:39: error: Unknown option 'nam'/),
      },
      { pipelineRtEntityId: { rtId: INTAKE }, errorMessage: expect.stringContaining('is not running') },
    ]);

    const earlier = peer.receivedBy(DOTNET).length;
    await peer.send('queue', PRICING, '{"n":"x"}');
    const received = await peer.waitForReceived(DOTNET, earlier + 1);
    expect(JSON.parse(received.at(-1)!.message.value).records[0].error.pipeline).toBe('Pricing');
  });

  it('says what a broadcast cannot reach', async () => {
    const { isSuccess } = await deploy([
      { rtId: INTAKE, yaml: yamlOf(ON_EXECUTE, { type: 'ToPipelineDataEvent@1' }) },
      pricing('first'),
    ]);
    const note = `reaches only ${PRICING}. It cannot reach pipelines on other adapters`;
    expect(isSuccess).toBe(true);
    await controller.until((state) => statusLineOf(state, INTAKE)?.message.includes(note));
    expect(host.logLines(note)).toHaveLength(1);
  });

  it('reports a bounded part of a fast pipeline, its failures too, and counts the rest', async () => {
    const id = rtId(5);
    await deploy([
      {
        rtId: id,
        yaml: yamlOf(ON_DATA, {
          type: 'ConvertDataType@1',
          path: '$.v',
          targetPath: '$.v',
          valueType: 'Int',
        }),
      },
    ]);
    await peer.load({ to: id, kind: 'queue', value: '{"v":1}', inFlight: 50, count: 500 });
    await peer.send('queue', id, '{"v":"x"}');
    const state = await controller.until(
      (state) => executionsOf(state, id).some(({ status }) => status === 'Failed') && state,
    );
    const reported = executionsOf(state, id).length;
    expect(reported).toBeGreaterThan(30);
    expect(reported).toBeLessThan(70);
    const leftOut = new RegExp(`adapter_runs_unreported_total\\{.*${id}.*\\} ${501 - reported}\\n`);
    await host.waitFor(async () => leftOut.test(await (await host.fetch('/metrics')).text()));
    await controller.until((state) => statusLineOf(state, id)?.message.endsWith('left out of the history.'));
  });

  it('answers each of several quick pushes, and ends with the last', async () => {
    const earlier = (await controller.state()).results.length;
    await Promise.all(['a', 'b', 'c', 'd'].map((mark) => controller.push({ pipelines: [pricing(mark)] })));
    await controller.until(({ results }) => results.length === earlier + 4);
    expect(await priced()).toEqual(['d']);
  });

  it('undeploys, unregisters when it stops, and has shown the password nowhere', async () => {
    const takesCommands = async () =>
      (await sharedBroker().management.list('queues', url)).some(
        ({ name }) => name === commandExchange(PRICING),
      );
    expect(await takesCommands()).toBe(true);
    expect((await deploy([])).isSuccess).toBe(true);
    await host.waitFor(async () => !(await takesCommands()));
    const { code, stderr, stdout } = await host.stop();
    const state = await controller.state();
    expect([code, state.adapterState, state.registrations]).toEqual([0, 'Unregistered', 1]);
    const files = readdirSync(stateDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
    expect([stderr, stdout, JSON.stringify(state.executions), ...written].join()).not.toContain('horse');
  });
});
