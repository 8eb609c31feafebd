import { randomUUID } from 'node:crypto';
import { createEventHub } from '@dataflow-host/event-hub';
import { type Host, newVhost, sharedBroker, startHost, tempFolder } from '../support';
import { callOn, elsewhere, hosted, sendTo, setTrue, writeDataFlow } from './data-flow';
import { DATA_FLOW, rtId, TENANT } from './names';
import { type Peer, startPeer } from './peer';

const [MARK, FAILING, TO_TOPIC, TO_QUEUE, CALLER, IMPATIENT, LONELY, TRIGGERED] = [
  20, 21, 22, 23, 24, 25, 26, 27,
].map(rtId);
const [OLD_ADAPTER, NEW_ADAPTER, SERVICE, ABSENT, CONTROLLED] = [30, 31, 32, 33, 34].map(rtId);

const pipelines = [
  hosted(MARK, [setTrue('$.marked')]),
  hosted(FAILING, [{ type: 'ConvertDataType@1', path: '$.count', targetPath: '$.count', valueType: 'Int' }]),
  hosted(TO_TOPIC, [sendTo(OLD_ADAPTER)]),
  hosted(TO_QUEUE, [sendTo(NEW_ADAPTER)]),
  hosted(CALLER, [callOn(SERVICE), sendTo(NEW_ADAPTER, { path: '$.pipelineResult' })]),
  hosted(IMPATIENT, [callOn(SERVICE, { timeoutSeconds: 1 })]),
  hosted(LONELY, [callOn(ABSENT, { timeoutSeconds: 1 })]),
  hosted(
    TRIGGERED,
    [setTrue('$.ran'), sendTo(NEW_ADAPTER)],
    [{ type: 'FromExecutePipelineCommand@1' }, { type: 'FromPipelineTriggerEvent@1' }],
  ),
  ...[OLD_ADAPTER, NEW_ADAPTER, SERVICE, ABSENT].map(elsewhere),
];

interface Setting {
  url: string;
  instancePrefix?: string;
  env: NodeJS.ProcessEnv;
}

const byUrl = (url: string): Setting => ({ url, env: { DATAFLOW_BROKER_URL: url } });

/** Adapters always use the vhost "/", so a prefix keeps this setting apart from other tests. */
async function likeAnAdapter(): Promise<Setting> {
  const { url: brokerUrl, management } = sharedBroker();
  const [name, password] = [`adapter-${randomUUID().slice(0, 8)}`, 'p@ss/w:rd#1'];
  await management.request('PUT', `users/${name}`, { password, tags: '' });
  await management.request('PUT', `permissions/%2F/${name}`, { configure: '.*', write: '.*', read: '.*' });
  const { hostname, port } = new URL(brokerUrl);
  const env = {
    OCTO_ADAPTER__BROKERHOST: hostname,
    OCTO_ADAPTER__BROKERPORT: port,
    OCTO_ADAPTER__BROKERUSERNAME: name,
    OCTO_ADAPTER__BROKERPASSWORD: password,
    OCTO_ADAPTER__INSTANCEPREFIX: name,
    OCTO_ADAPTER__TENANTID: TENANT,
  };
  return { url: brokerUrl, instancePrefix: name, env };
}

const settings: Record<string, () => Promise<Setting>> = {
  'with default settings': async () => byUrl(await newVhost()),
  'as a user who may not use the default exchange': async () =>
    byUrl(await newVhost({ restrictedUser: true })),
  'with an instance prefix': async () => {
    const { url, env } = byUrl(await newVhost());
    return { url, instancePrefix: 'plant7', env: { ...env, DATAFLOW_INSTANCE_PREFIX: 'Plant7' } };
  },
  'configured like an adapter': likeAnAdapter,
};

function startBoth(
  { url, instancePrefix = 'default', env }: Setting,
  pipelines: object[],
): Promise<[Host, Peer]> {
  return Promise.all([
    startHost(['run', writeDataFlow(pipelines)], env),
    startPeer({ url, instancePrefix, retryMs: [1, 1, 1] }),
  ]);
}

describe.each(Object.entries(settings))('%s', (_, setUp) => {
  let setting: Setting, host: Host, peer: Peer;
  const valuesAt = async (pipeline, count = 1) =>
    (await peer.waitForReceived(pipeline, count)).map(({ message }) => JSON.parse(message.value));

  beforeAll(async () => {
    setting = await setUp();
    [host, peer] = await startBoth(setting, pipelines);
    await peer.listen(OLD_ADAPTER, ['topic']);
    await peer.listen(NEW_ADAPTER, ['queue']);
    await peer.listen(SERVICE, ['command']);
  });
  beforeEach(() => void peer.received.splice(0));
  afterAll(() => Promise.all([host?.kill(), peer?.child.kill()]));

  test.each([
    ['topic', 'topic', TO_TOPIC, OLD_ADAPTER],
    ['topic', 'queue', TO_QUEUE, NEW_ADAPTER],
    ['queue', 'topic', TO_TOPIC, OLD_ADAPTER],
    ['queue', 'queue', TO_QUEUE, NEW_ADAPTER],
  ] as const)(
    'an event from a %s-style sender goes on to a %s-style receiver',
    async (style, kind, relay, sink) => {
      await peer.send(style, relay, '{"order":42}');
      expect(await peer.waitForReceived(sink)).toMatchObject([
        {
          kind,
          message: {
            tenantId: TENANT,
            dataFlowRtId: DATA_FLOW,
            pipelineRtEntityId: { ckTypeId: 'System.Communication/Pipeline', rtId: relay },
            value: '{"order":42}',
          },
        },
      ]);
    },
  );

  describe('.NET calls the host', () => {
    test('and gets the final document', async () => {
      expect(await peer.call(MARK, '{"a":1}')).toEqual({
        success: true,
        result: '{"a":1,"marked":true}',
        errorMessage: null,
      });
    });

    test.each([null, ' '])('with the value %p, which reads as an empty object', async (value) => {
      expect(await peer.call(MARK, value)).toMatchObject({ result: '{"marked":true}' });
    });

    test('and learns why the pipeline failed', async () => {
      expect(await peer.call(FAILING, '{"count":"many"}')).toEqual({
        success: false,
        result: null,
        errorMessage: expect.stringContaining('many'),
      });
    });

    test('and gives up before the reply, which harms neither side', async () => {
      await expect(peer.call(CALLER, '{"delayMs":700}', { timeoutSeconds: 0.5 })).rejects.toMatchObject({
        name: 'RequestTimeoutException',
      });
      expect(await peer.call(MARK, '{}')).toMatchObject({ success: true });
      expect(await valuesAt(NEW_ADAPTER)).toEqual([{ delayMs: 700 }]);
    });
  });

  describe('the host calls .NET', () => {
    test('and goes on with the result', async () => {
      expect(await peer.call(CALLER, '{"a":1}')).toMatchObject({
        result: '{"a":1,"pipelineResult":{"a":1}}',
      });
      expect(peer.receivedBy(SERVICE)).toMatchObject([{ message: { pipelineRtEntityId: { rtId: CALLER } } }]);
      expect(await valuesAt(NEW_ADAPTER)).toEqual([{ a: 1 }]);
    });

    test.each([
      ['a failure', '{"fail":"out of stock"}', 'Target pipeline failed: out of stock'],
      ['a Fault', '{"crash":true}', 'handler crashed'],
    ])('and stops at %s, with its message', async (_, value, message) => {
      expect(await peer.call(CALLER, value)).toMatchObject({
        success: false,
        errorMessage: expect.stringContaining(message),
      });
      // Had the next node run, its event would come before this one.
      await peer.call(CALLER, '{"later":true}');
      expect(await valuesAt(NEW_ADAPTER)).toEqual([{ later: true }]);
    });

    test('and names the target and the limit when no reply comes', async () => {
      const [slow, absent] = await Promise.all([
        peer.call(IMPATIENT, '{"delayMs":3000}'),
        peer.call(LONELY, '{}'),
      ]);
      expect([slow.success, absent.success]).toEqual([false, false]);
      expect(slow.errorMessage).toMatch(
        new RegExp(`(?=.*${SERVICE})(?=.*\\b1 s)(?!.*nobody was listening)`, 'i'),
      );
      expect(absent.errorMessage).toMatch(
        new RegExp(`(?=.*${ABSENT})(?=.*\\b1 s)(?=.*nobody was listening)`, 'i'),
      );
    });
  });

  describe('the execute command', () => {
    test('starts a run with its input', async () => {
      const callerAccessToken = 'a-secret-bearer-token';
      const response = await peer.execute(TRIGGERED, { input: '{"a":1}', callerAccessToken });
      expect(response).toMatchObject({
        isSuccessStartingExecution: true,
        errorMessage: null,
        pipelineExecutionId: expect.any(String),
      });
      expect(Math.abs(Date.parse(response.executionStartTime!) - Date.now())).toBeLessThan(60_000);
      expect(await valuesAt(NEW_ADAPTER)).toEqual([{ a: 1, ran: true }]);
      expect(host.stderr).not.toContain(callerAccessToken);
    });

    test('sends nothing in a dry run', async () => {
      expect(await peer.execute(TRIGGERED, { input: '{"dry":true}', isDryRun: true })).toMatchObject({
        isSuccessStartingExecution: true,
      });
      await peer.execute(TRIGGERED, { input: null });
      expect(await valuesAt(NEW_ADAPTER)).toEqual([{ ran: true }]);
    });

    test('is refused when its input is not JSON', async () => {
      expect(await peer.execute(TRIGGERED, { input: '{bad' })).toMatchObject({
        isSuccessStartingExecution: false,
        errorMessage: expect.stringMatching(/JSON/),
      });
    });
  });

  test('a tick starts a run', async () => {
    await peer.tick(TRIGGERED);
    expect(await valuesAt(NEW_ADAPTER)).toEqual([{ ran: true }]);
  });

  // No command of the bin sends an execute request, so this drives the hub itself.
  test('the hub starts a .NET pipeline by the execute command', async () => {
    const { url, instancePrefix = 'default' } = setting;
    const broker = { urls: [url], instancePrefix };
    const hub = await createEventHub({ broker, stateDir: tempFolder(), maxMessageBytes: 1 << 20 });
    const target = { tenantId: TENANT, dataFlowRtId: DATA_FLOW, pipelineRtId: CONTROLLED };
    const execute = (input) => hub.transport.sendExecute(target, { input, isDryRun: true }, 30_000);
    await peer.listen(CONTROLLED, ['execute']);
    const replies = await Promise.all(['{"a":1}', '{"fail":"busy"}'].map(execute)).finally(() => hub.close());

    expect(replies).toEqual([
      { started: true, executionId: expect.any(String), startTime: expect.any(String) },
      { started: false, errorMessage: 'busy' },
    ]);
    expect(peer.receivedBy(CONTROLLED).map(({ message }) => message)).toContainEqual(
      expect.objectContaining({ tenantId: TENANT, pipelineInput: '{"a":1}', isDryRun: true }),
    );
  });

  test('a broadcast reaches each other pipeline once, whoever runs it', async () => {
    const [SENDER, LOCAL, OLD, NEW, DEAF] = [40, 41, 42, 43, 44].map(rtId);
    const [host, peer] = await startBoth(await setUp(), [
      hosted(SENDER, [{ type: 'ToPipelineDataEvent@1' }]),
      hosted(LOCAL, [callOn(DEAF)]),
      ...[OLD, NEW].map(elsewhere),
      { ...elsewhere(DEAF), events: 'none' },
    ]);
    await peer.listen(OLD, ['topic']);
    await peer.listen(NEW, ['queue']);
    await peer.listen(DEAF, ['topic', 'queue', 'command']);

    await peer.send('queue', SENDER, '{"news":1}');
    await peer.child.waitFor(() => peer.received.length >= 3);
    await host.stop();
    await peer.stop();

    expect(
      peer.received.map(({ pipeline, kind, message }) => [pipeline, kind, message.value]).sort(),
    ).toEqual([
      [OLD, 'topic', '{"news":1}'],
      [NEW, 'queue', '{"news":1}'],
      [DEAF, 'command', '{"news":1}'],
    ]);
  });
});
