import { eventually, type Host, newVhost } from '../support';
import { serve } from '../support/web-server';
import {
  controllerHealth,
  executionsOf,
  holderAmong,
  spawnAdapter,
  statusLineOf,
  yamlOf,
} from './adapter-host';
import { type Controller, startController } from './controller';
import { setTrue } from './data-flow';
import { rtId, TENANT } from './names';

const [WEB, SLOW] = [rtId(1), rtId(2)];
const onPost = (path: string) => ({ type: 'FromHttpRequest@1', method: 'Post', path });
const web = (mark: string) => ({ rtId: WEB, yaml: yamlOf(onPost('/work'), setTrue(`$.${mark}`)) });

let controller: Controller;
let url: string;
let replicas: Host[] = [];

async function addReplica(): Promise<Host> {
  const host = await spawnAdapter(controller, { DATAFLOW_BROKER_URL: url });
  replicas.push(host);
  await host.ready();
  return host;
}

async function end(host: Host, signal: NodeJS.Signals) {
  replicas = replicas.filter((other) => other !== host);
  await host.kill(signal);
}

const post = async (host: Host, path = 'work') =>
  (await host.fetch(`/${TENANT}/${path}`, { method: 'POST' })).json();
const expectAllToRun = async (mark: string) =>
  expect(await Promise.all(replicas.map((host) => post(host)))).toMatchObject(
    replicas.map(() => ({ [mark]: true })),
  );

beforeAll(async () => {
  [url, controller] = await Promise.all([
    newVhost(),
    startController({ deployment: { pipelines: [web('first')] } }),
  ]);
  await Promise.all([addReplica(), addReplica(), addReplica()]);
});

describe('the replicas of an adapter', () => {
  it('share one connection, and all run a deployment by the time it is answered', async () => {
    await controller.online();
    expect((await controller.deploy({ pipelines: [web('second')] })).isSuccess).toBe(true);
    await expectAllToRun('second');
    await controller.until((state) => executionsOf(state, WEB).filter(({ end }) => end).length === 3);
    await controller.until((state) => statusLineOf(state, WEB)?.message.startsWith('Running on 3 replicas.'));
    expect(await controller.state()).toMatchObject({ mostConnections: 1, registrations: 1 });
  });

  it("fail the runs of a holder that was killed, and leave the others' running", async () => {
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const api = await serve(() => released.then(() => [200, '{}']));
    const slow = {
      rtId: SLOW,
      yaml: yamlOf(onPost('/slow'), { type: 'MakeHttpRequest@1', url: api.url, method: 'GET' }),
    };
    await controller.deploy({ pipelines: [web('second'), slow] });
    const holder = await holderAmong(replicas);
    const requests = Promise.allSettled(replicas.map((host) => post(host, 'slow')));
    const statuses = (...expected: string[]) =>
      controller.until(
        (state) =>
          `${executionsOf(state, SLOW)
            .map(({ status }) => status)
            .sort()}` === `${expected}`,
      );
    await statuses('Running', 'Running', 'Running');

    await end(holder, 'SIGKILL');
    await statuses('Failed', 'Running', 'Running');
    const successor = await holderAmong(replicas);
    await end(
      replicas.find((host) => host !== successor)!,
      'SIGKILL',
    );
    await statuses('Failed', 'Failed', 'Running');
    release();
    await requests;
    await statuses('Completed', 'Failed', 'Failed');
  });

  it('give a new replica the version that a broken edit left running, also while the controller is away', async () => {
    const { errorMessages } = await controller.deploy({ pipelines: [{ rtId: WEB, yaml: 'triggers: [' }] });
    expect(errorMessages).toHaveLength(1);
    await controller.child.kill();
    const newcomer = await addReplica();
    await expectAllToRun('second');
    await newcomer.waitFor(async () =>
      (await controllerHealth(newcomer)).reason.includes('cannot be reached'),
    );

    controller = await controller.startAgain({ pipelines: [web('third')] });
    await controller.online();
    await expectAllToRun('third');
  });

  it('let a replica with a new secret become ready, so that a rolling update goes on', async () => {
    const env = { DATAFLOW_BROKER_URL: url, OCTO_ADAPTER__CLIENTSECRET: 'a newer secret' };
    const stranger = await spawnAdapter(controller, env);
    await stranger.ready();
    expect((await controllerHealth(stranger)).reason).toContain('It may have another client secret');
    expect((await stranger.fetch(`/${TENANT}/work`, { method: 'POST' })).status).toBe(404);
    await stranger.stop();
  });

  it('hand the connection on when the holder stops, and only the last one unregisters', async () => {
    await end(await holderAmong(replicas), 'SIGTERM');
    expect((await controller.state()).adapterState).not.toBe('Unregistered');
    await controller.until(
      ({ registrations, adapterState }) => registrations === 2 && adapterState === 'Configured',
    );
    await end(await eventually(() => holderAmong(replicas)), 'SIGTERM');
    expect(await controller.state()).toMatchObject({ adapterState: 'Unregistered', mostConnections: 1 });
  });
});
