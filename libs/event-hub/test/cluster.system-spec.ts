import { eventually, type RabbitMq, startRabbitMqCluster } from '../../../test/support';
import { AUTO, collect, consuming, echo, MANY, message, newPipeline, useHubs } from './fixture.shared-spec';

const hubs = useHubs();
let nodes: RabbitMq[];

beforeAll(async () => {
  nodes = await startRabbitMqCluster();
}, 180_000);

it('answers commands again while the node that held their queue is down', async () => {
  const url = await nodes[0]!.newVhost({ defaultQueueType: 'quorum' });
  const connectTo = (node: number) =>
    hubs.connect(Object.assign(new URL(url), { port: nodes[node]!.port }).href);
  const pipeline = newPipeline();
  // The first to declare the queue puts it on its own node.
  for (const node of [2, 0, 1]) await consuming((await connectTo(node)).onCommand(pipeline, echo, MANY));
  const caller = await connectTo(0);
  const events = await collect(await connectTo(1), pipeline);
  const isAnswered = async () =>
    expect(await caller.sendCommand(pipeline, message(1), 1000)).toEqual({ success: true, result: '1' });
  await isAnswered();

  await nodes[2]!.kill();
  await expect(isAnswered()).rejects.toThrow('No reply within');
  await eventually(isAnswered, { timeoutMs: 30_000 });
  await caller.sendEvent(pipeline, message(2), AUTO);
  await eventually(() => expect(events).toEqual([2]));
});
