import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, type RabbitMq, startRabbitMqCluster, waitFor } from '../../../test/support';
import type { EventHub } from '../src';
import { coordinationName, namesOf } from '../src/rabbitmq/wire/names';
import {
  AUTO,
  collect,
  consuming,
  echo,
  gate,
  MANY,
  message,
  newPipeline,
  range,
  sorted,
  useHubs,
} from './fixture.shared-spec';
import { stage } from './wire.shared-spec';

// On a loaded machine, each call of rabbitmqctl can take 20 s.
jest.setTimeout(180_000);

const SHARED = { autoDelete: true, arguments: { 'x-queue-type': 'classic' } };
const hubs = useHubs();
const pipeline = newPipeline();
let nodes: RabbitMq[];
let url: string;

const urlOf = (node: number) => Object.assign(new URL(url), { port: nodes[node]!.port }).href;
const connectTo = (...order: number[]) => hubs.connect(...order.map(urlOf));
const isAnswered = async (caller: EventHub, timeoutMs = 1000) =>
  expect(await caller.transport.sendCommand(pipeline, message(1), timeoutMs)).toEqual({
    success: true,
    result: '1',
  });

/** A replica on each node competes for the lease, and the one on node 2 has it. Lists who began and who ended. */
async function competeFor(name: string, replicas: Map<number, EventHub>): Promise<string[]> {
  const turns: string[] = [];
  for (const [node, replica] of replicas) {
    const lease = replica.coordination.lease(pipeline, name, async (held) => {
      turns.push(`begin ${node === 2 ? 'first' : 'next'}`);
      await once(held, 'abort');
      turns.push('end');
    });
    await waitFor(() => lease.state !== 'starting');
  }
  return turns;
}

function expectOneAtATime(turns: string[]) {
  expect(turns.join()).toMatch(/^begin first(,end,begin \w+)+(,end)?$/);
}

/** The first to declare a queue puts it on its own node, so node 2 comes first. */
async function replicasByNode() {
  return new Map(await Promise.all([2, 0, 1].map(async (node) => [node, await connectTo(node)] as const)));
}

beforeAll(async () => {
  nodes = await startRabbitMqCluster();
});

beforeEach(async () => {
  url = await nodes[2]!.newVhost({ defaultQueueType: 'quorum' });
});

describe('while the node that held the queues is down', () => {
  afterEach(async () => {
    jest.restoreAllMocks();
    await nodes[2]!.kill();
    await nodes[2]!.start();
    await nodes[2]!.ctl('await_startup');
  });

  it('goes on with events, commands, state and leases', async () => {
    const replicas = await replicasByNode();
    const events: unknown[][] = [];
    const remembered: unknown[] = [];
    for (const [node, replica] of replicas) {
      await consuming(replica.transport.onCommand(pipeline, echo, MANY));
      events.push(await collect(replica, pipeline));
      replica.coordination.lease(pipeline, 'files', async () => {
        const state = replica.coordination.state(pipeline, 'files');
        const before = (await state.read()) ?? 'nothing';
        await state.write(`seen on ${node}`);
        remembered.push(before);
      });
      await eventually(() => expect(remembered).toEqual(['nothing']));
    }
    const turns = await competeFor('timer', replicas);
    const caller = await connectTo(2, 0);
    await isAnswered(caller, 10_000);

    await nodes[2]!.kill();
    await expect(isAnswered(caller)).rejects.toThrow('No reply within');
    await eventually(() => isAnswered(caller));
    // More than the replicas take at once: the caller's old reply queue, on the dead node, must not hold them up.
    for (let call = 0; call < 100; call++) await isAnswered(caller, 10_000);
    await caller.transport.sendEvent(pipeline, message(2), AUTO);
    await eventually(() => expect(events.flat()).toContain(2));
    await eventually(() => expect(remembered.slice(0, 2)).toEqual(['nothing', 'seen on 2']));
    await waitFor(() => turns.includes('begin next'));
    expectOneAtATime(turns);
  });

  it('has one replica at a time delete a command queue, and all end up on the same new one', async () => {
    const replicas = await replicasByNode();
    const pipelines = range(20).map(newPipeline);
    for (const replica of replicas.values())
      await Promise.all(pipelines.map((each) => consuming(replica.transport.onCommand(each, echo, MANY))));
    const { newChannel } = await stage(urlOf(0));
    const channel = await newChannel();
    const { deleteQueue } = channel;
    const deleting = new Set<string>();
    const overlaps: string[] = [];
    jest.spyOn(Object.getPrototypeOf(channel), 'deleteQueue').mockImplementation(function (
      this: unknown,
      ...args: any
    ) {
      if (deleting.has(args[0])) overlaps.push(args[0]);
      deleting.add(args[0]);
      return deleteQueue.apply(this, args).finally(() => deleting.delete(args[0]));
    });

    await nodes[2]!.kill();
    await eventually(async () => {
      const probe = await newChannel();
      for (const each of pipelines) {
        const { consumerCount } = await probe.assertQueue(namesOf('default', each).commands, SHARED);
        expect(consumerCount).toBe(2);
      }
    });
    expect(overlaps).toEqual([]);
  });

  it('takes commands and a lease although the node died between declaring and consuming', async () => {
    const names = namesOf('default', pipeline);
    const channel = await (await stage(urlOf(2))).newChannel();
    await channel.assertQueue(names.commands, SHARED);
    await channel.assertQueue(coordinationName(names, 'lease', 'timer'), { ...SHARED, autoDelete: false });
    const dead = gate();
    const { consume } = channel;
    const consumes = jest.spyOn(Object.getPrototypeOf(channel), 'consume');
    consumes.mockImplementation(async function (this: unknown, ...args: any) {
      await dead.opened;
      return consume.apply(this, args);
    });

    const replica = await connectTo(0);
    replica.transport.onCommand(pipeline, echo, MANY);
    const lease = replica.coordination.lease(pipeline, 'timer', async () => {});
    await waitFor(
      () => consumes.mock.calls.filter(([queue]) => /command|lease/.test(`${queue}`)).length === 2,
    );
    await nodes[2]!.kill();
    dead.open();

    await waitFor(() => lease.state === 'held');
    const caller = await connectTo(1);
    await eventually(() => isAnswered(caller));
  });
});

it('has one lease holder and one command queue during and after a partition', async () => {
  const replicas = await replicasByNode();
  const served = new Set<number>();
  const serve = (node: number) =>
    replicas.get(node)!.transport.onCommand(pipeline, (command) => (served.add(node), echo(command)), MANY);
  const cutOff = await consuming(serve(2));
  await consuming(serve(0));
  const turns = await competeFor('timer', replicas);
  const caller = await connectTo(0);

  const heal = await nodes[2]!.isolate(nodes.slice(0, 2));
  await waitFor(() => turns.includes('begin next'));
  await eventually(() => isAnswered(caller));
  // A replica that starts later checks its queue at other moments.
  await sleep(1500);
  await consuming(serve(1));
  await heal();
  await nodes[2]!.ctl('await_online_nodes', '3');

  // The replaced queue ends with its last consumer, and takes the new one's name with it.
  await cutOff.close();
  await sleep(1000);
  served.clear();
  await eventually(
    async () => {
      await isAnswered(caller);
      expect(sorted([...served])).toEqual([0, 1]);
    },
    { timeoutMs: 20_000 },
  );
  expectOneAtATime(turns);
});

it('gives calls again to a replica that was left on a replaced command queue', async () => {
  const replicas = await replicasByNode();
  const served = new Set<number>();
  const serve = (node: number) =>
    replicas.get(node)!.transport.onCommand(pipeline, (command) => (served.add(node), echo(command)), MANY);
  await consuming(serve(2));
  await consuming(serve(0));
  const caller = await connectTo(0);

  const heal = await nodes[2]!.isolate(nodes.slice(0, 2));
  await eventually(() => isAnswered(caller));
  await heal();
  await nodes[2]!.ctl('await_online_nodes', '3');
  await consuming(serve(1));

  served.clear();
  await eventually(
    async () => {
      await isAnswered(caller);
      expect(sorted([...served])).toEqual([0, 1, 2]);
    },
    { timeoutMs: 60_000 },
  );
});

it('has one lease holder while only the link between holder and standby is cut', async () => {
  const replicas = await replicasByNode();
  replicas.delete(1);
  // With the metadata's leader between them, both sides have a majority.
  const lead =
    'Me = {rabbitmq_metadata, node()}, ra:transfer_leadership(Me, Me), {ok, _, Me} = ra:members(Me).';
  await eventually(() => nodes[1]!.ctl('eval', lead), { timeoutMs: 60_000 });
  const turns = await competeFor('timer', replicas);

  const heal = await nodes[2]!.isolate([nodes[0]!]);
  await waitFor(() => turns.includes('begin next'));
  await heal();
  expectOneAtATime(turns);
});
