import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv2020 from 'ajv/dist/2020';
import { parse } from 'yaml';
import {
  createCertificates,
  freePort,
  isListening,
  PROJECT_ROOT,
  runCli,
  spawnHost,
  startHost,
} from '../support';
import { serve } from '../support/web-server';
import { controllerHealth, executionsOf, spawnAdapter, yamlOf } from './adapter-host';
import { ADAPTER, CLIENT, type Controller, startController } from './controller';
import { hosted, setTrue, writeDataFlow } from './data-flow';
import { rtId, TENANT } from './names';

const WEB = rtId(1);
const onPost = { type: 'FromHttpRequest@1', method: 'Post', path: '/work' };

describe('an adapter that cannot register', () => {
  let controller: Controller;
  let caFile: string;
  beforeAll(async () => {
    const tls = await createCertificates();
    ({ caFile } = tls);
    controller = await startController({ tls });
  });

  const untrusted = 'cannot be reached: its certificate is not trusted';
  it.each([
    [
      'a wrong secret',
      { OCTO_ADAPTER__CLIENTSECRET: 'guess' },
      'answered 400 (invalid_client). Check the client id',
    ],
    [
      'an unknown adapter',
      { OCTO_ADAPTER__ADAPTERRTID: rtId(91) },
      `The adapter '${rtId(91)}' does not exist`,
    ],
    ["the identity service's certificate", { NODE_EXTRA_CA_CERTS: '' }, `openid-configuration ${untrusted}`],
    ["the controller's certificate", { NODE_EXTRA_CA_CERTS: '', OCTO_ADAPTER__CLIENTID: '' }, untrusted],
    ['no token', { OCTO_ADAPTER__CLIENTID: '' }, 'Check its id, the tenant and the token'],
  ])('says so once in the log, and in /health, for %s', async (_, env, reason) => {
    const host = await spawnAdapter(controller, { NODE_EXTRA_CA_CERTS: caFile, ...env });
    const failedAt = await host.waitForLog(reason).then(Date.now);
    expect(await controllerHealth(host)).toMatchObject({
      status: 'down',
      reason: expect.stringContaining(reason),
    });
    expect([await host.status('/healthz/live'), await host.isReady()]).toEqual([200, false]);
    // Long enough for the second attempt.
    await host.waitFor(() => Date.now() > failedAt + 700);
    const { code, stderr } = await host.stop();
    expect([code, host.logLines(/warn|error/i).length]).toEqual([0, 1]);
    expect(stderr).not.toContain(CLIENT.clientSecret);
  });

  it('never connects when it is given files', async () => {
    const env = {
      ...controller.adapterVariables,
      NODE_EXTRA_CA_CERTS: caFile,
      DATAFLOW_CONTROLLER: controller.url,
    };
    const { tokens } = await controller.state();
    const host = await startHost(['run', writeDataFlow([hosted(WEB, [])])], env);
    expect(await controllerHealth(host)).toBeUndefined();
    await host.stop();
    expect(await controller.state()).toMatchObject({ tokens, registrations: 0 });
  });

  it.each([
    [[], 'Give the path of a DataFlow, or --controller'],
    [['--controller', 'http://127.0.0.1:1'], 'in --adapter or OCTO_ADAPTER__ADAPTERRTID'],
    [['--controller', 'controller:5015'], 'Expected an http:// or https:// URL'],
    [['.', '--controller', 'http://127.0.0.1:1'], 'either paths or --controller'],
  ])('refuses run %j', async (args, message) => {
    expect(await runCli(['run', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('an adapter without a broker', () => {
  it("offers its nodes and a plugin's to Studio's editor", async () => {
    const controller = await startController();
    const flags = { controller: controller.url, issuer: controller.url, tenant: TENANT, adapter: ADAPTER };
    const plugin = join(PROJECT_ROOT, 'examples/plugin');
    const host = await spawnHost(
      [
        'run',
        ...Object.entries({ ...flags, plugin: join(plugin, 'plugin.mjs') }).flatMap(([name, value]) => [
          `--${name}`,
          value,
        ]),
      ],
      { DATAFLOW_CLIENT_ID: CLIENT.clientId, DATAFLOW_CLIENT_SECRET: CLIENT.clientSecret },
    );
    await host.ready();
    const { descriptors, schema } = await controller.catalog();
    const named = (name: string) => descriptors.find(({ nodeName }) => nodeName === name);
    expect(named('ForEach')).toMatchObject({
      version: 1,
      category: 'Control',
      supportsChildren: true,
      isTrigger: false,
    });
    expect(named('FromPolling')).toMatchObject({ category: 'Trigger', requiresRunningProcess: true });
    const waking = descriptors.filter((node) => node.isTrigger && !node.requiresRunningProcess);
    expect(waking.map(({ nodeName, version }) => `${nodeName}@${version}`).sort()).toEqual([
      'FromExecutePipelineCommand@1',
      'FromHttpRequest@1',
      'FromHttpRequest@2',
      'FromPipelineDataEvent@1',
      'FromPipelineTriggerEvent@1',
    ]);
    expect(JSON.parse(named('If').configurationSchemaJson).properties).toMatchObject({
      path: { 'x-input': 'jsonpath' },
      operator: { enum: expect.arrayContaining(['NotEqual', 'NotEquals', 'CONTAINS']) },
    });

    const isValid = new Ajv2020({ strict: false }).compile(JSON.parse(schema));
    const sample = parse(readFileSync(join(plugin, 'payment.yaml'), 'utf8'));
    expect([isValid(sample), isValid.errors]).toEqual([true, null]);
    expect(
      isValid({ transformations: [{ type: 'Group@1', transformations: [{ type: 'Unknown@1' }] }] }),
    ).toBe(false);
  });

  it('goes back to the previous version if the new one cannot have its port, and stays ready', async () => {
    const takenPort = async () => Number(new URL((await serve()).url).port);
    const free = await freePort();
    const rpc = (id: number, port: number) => ({
      rtId: rtId(id),
      yaml: yamlOf({ type: 'FromSdcRpc@1', configuration: 'Rpc' }),
      uses: { Rpc: { attributes: { Port: port, Bind: '127.0.0.1', RpcId: 'demo-rpc' } } },
    });
    const controller = await startController({ deployment: { pipelines: [rpc(1, free)] } });
    const host = await spawnAdapter(controller);
    await controller.online();
    const other = { ...rpc(2, await takenPort()), dataFlowRtId: rtId(50) };
    const { errorMessages } = await controller.deploy({ pipelines: [rpc(1, await takenPort()), other] });
    expect(errorMessages).toMatchObject([
      {
        errorCategory: 'Trigger',
        errorMessage: expect.stringMatching(/:2:5: .*\nThe previous version keeps running/),
      },
      { errorCategory: 'Trigger', errorMessage: expect.stringContaining('is not running') },
    ]);
    expect([await isListening(free), await host.isReady()]).toEqual([true, true]);
  });

  it('reports a run once that a deployment makes begin again, and one that its stop ends as cancelled', async () => {
    const api = await serve(() => undefined);
    const waiting = {
      pipelines: [
        { rtId: WEB, yaml: yamlOf(onPost, { type: 'MakeHttpRequest@1', url: api.url, method: 'GET' }) },
      ],
    };
    const controller = await startController({ deployment: waiting });
    const host = await spawnAdapter(controller, { DATAFLOW_SHUTDOWN_TIMEOUT: '0' });
    const post = () => host.fetch(`/${TENANT}/work`, { method: 'POST' }).catch(() => undefined);
    await controller.online();
    const answer = post();
    await host.waitFor(() => api.requests.length === 1);
    await controller.deploy({ pipelines: [{ rtId: WEB, yaml: yamlOf(onPost) }] });
    expect((await answer)!.status).toBe(200);

    await controller.deploy(waiting);
    void post();
    await host.waitFor(() => api.requests.length === 2);
    await host.stop();
    const state = await controller.state();
    expect(executionsOf(state, WEB).map(({ status }) => status)).toEqual(['Completed', 'Cancelled']);
    expect(state.repeatedStarts).toBe(0);
  });

  it('marks a failed run whose request may have taken effect', async () => {
    const api = await serve(() => 'hang up');
    const yaml = yamlOf(onPost, { type: 'MakeHttpRequest@1', url: api.url, method: 'POST' });
    const controller = await startController({ deployment: { pipelines: [{ rtId: WEB, yaml }] } });
    const host = await spawnAdapter(controller);
    await controller.online();
    await host.fetch(`/${TENANT}/work`, { method: 'POST' });
    const end = await controller.until((state) => executionsOf(state, WEB)[0]?.end);
    expect(end).toMatchObject({ status: 'Failed', failureKind: 'OutcomeUnknown' });
  });

  it('works on while the controller is away, then reports those runs and applies what has changed', async () => {
    const port = await freePort();
    const pipeline = (mark: string) => ({
      pipelines: [{ rtId: WEB, yaml: yamlOf(onPost, setTrue(`$.${mark}`)) }],
    });
    let controller = await startController({ port, deployment: pipeline('before') });
    const host = await spawnAdapter(controller);
    const post = async () => (await host.fetch(`/${TENANT}/work`, { method: 'POST' })).json();
    await controller.online();

    await controller.child.kill();
    await host.waitFor(async () => (await controllerHealth(host)).status === 'down');
    expect([await post(), await host.isReady()]).toMatchObject([{ before: true }, true]);
    controller = await controller.startAgain(pipeline('after'));
    await controller.online();
    await controller.until((state) => executionsOf(state, WEB)[0]?.status === 'Completed');
    expect(await post()).toMatchObject({ after: true });
  });
});
