import { once } from 'node:events';
import { eventually, type RabbitMq, startRabbitMqCluster } from '../../../test/support';
import { AUTO, collect, consuming, echo, MANY, message, newPipeline, useHubs } from './fixture.shared-spec';

const hubs = useHubs();
let nodes: RabbitMq[];

beforeAll(async () => {
  nodes = await startRabbitMqCluster();
}, 180_000);

it('goes on with events, commands, leases and state while the node that held their queues is down', async () => {
  const url = await nodes[0]!.newVhost({ defaultQueueType: 'quorum' });
  const urlOf = (node: number) => Object.assign(new URL(url), { port: nodes[node]!.port }).href;
  const connectTo = (...order: number[]) => hubs.connect(...order.map(urlOf));
  const pipeline = newPipeline();
  const events: unknown[][] = [];
  const remembered: unknown[] = [];
  // The first to declare a queue puts it on its own node.
  for (const node of [2, 0, 1]) {
    const replica = await connectTo(node);
    await consuming(replica.onCommand(pipeline, echo, MANY));
    events.push(await collect(replica, pipeline));
    replica.lease(pipeline, 'files', async (held) => {
      const state = replica.state(pipeline, 'files');
      const before = (await state.read()) ?? 'nothing';
      await state.write(`seen on ${node}`);
      remembered.push(before);
      await once(held, 'abort');
    });
    await eventually(() => expect(remembered).toEqual(['nothing']));
  }
  const caller = await connectTo(2, 0);
  const isAnswered = async () =>
    expect(await caller.sendCommand(pipeline, message(1), 1000)).toEqual({ success: true, result: '1' });
  await isAnswered();

  await nodes[2]!.kill();
  await expect(isAnswered()).rejects.toThrow('No reply within');
  await eventually(isAnswered, { timeoutMs: 30_000 });
  // More than the replicas take at once: the caller's old reply queue, on the dead node, must not hold them up.
  for (let call = 0; call < 100; call++) await isAnswered();
  await caller.sendEvent(pipeline, message(2), AUTO);
  await eventually(() => expect(events.flat()).toContain(2));
  await eventually(() => expect(remembered).toEqual(['nothing', 'seen on 2']));
});
