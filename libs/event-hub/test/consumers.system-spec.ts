import { Bus } from '@dataflow-host/masstransit';
import { onCleanUp, waitFor } from '../../../test/support';
import { SoleConsumer } from '../src/rabbitmq/ordering/sole-consumer';
import { collect, message, newPipeline, ONE, range, useHubs } from './fixture.shared-spec';
import { stageOnNewVhost } from './wire.shared-spec';

const hubs = useHubs();

it('takes over from a consumer that takes nothing, as one of a dead node is still counted', async () => {
  const { url, newChannel } = await stageOnNewVhost();
  const other = await newChannel();
  await other.assertQueue('events');
  await other.prefetch(1);
  await other.consume('events', () => {});
  for (const text of ['held', 'waiting']) other.sendToQueue('events', Buffer.from(text));
  await waitFor(async () => (await other.checkQueue('events')).messageCount === 1);

  const bus = new Bus({ urls: [url] });
  onCleanUp(() => bus.close());
  const consumer = new SoleConsumer(bus, 1);
  const end = new AbortController();
  const work = { queues: ['events'], topology: {}, serve: (channel) => channel.until(end.signal) };
  const running = consumer.run(end.signal, end.signal, work);
  await waitFor(() => consumer.reason?.includes('another consumer'));
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onCleanUp(() => clock.mockRestore());
  skippedMs = 25_000;
  await waitFor(() => consumer.state === 'stuck');
  skippedMs = 95_000;
  await waitFor(() => consumer.state === 'serving');
  end.abort();
  await running;
});

it('keeps the order of a quorum queue without orderBy, while the prefetch grows', async () => {
  const { url } = await stageOnNewVhost({ defaultQueueType: 'quorum' });
  const [hub, sender] = [await hubs.connect(url), await hubs.connect(url)];
  const sendRow = async (pipeline) => {
    const values = await collect(hub, pipeline, ONE);
    await Promise.all(
      range(300).map((n) => sender.transport.sendEvent(pipeline, message(n), { style: 'queue' })),
    );
    await waitFor(() => values.length >= 300);
    expect(values).toEqual(range(300));
  };
  await Promise.all(range(20).map(newPipeline).map(sendRow));
});
