import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { Child, PROJECT_ROOT, waitFor, toArray } from '../../../test/support';
import { AUTO, consuming, echo, MANY, message, range, sorted, useHubs } from './fixture.shared-spec';
import { stageOnNewVhost } from './wire.shared-spec';

const hubs = useHubs();
const QUEUE_TYPES = ['classic', 'quorum'] as const;

it.each([
  [3, 'classic'],
  [3, 'quorum'],
  [1, 'classic'],
] as const)(
  'restarts %i replica(s) on %s queues under load: nothing lost, doubled or failed',
  async (count, defaultQueueType) => {
    const { url, pipeline } = await stageOnNewVhost({ defaultQueueType });
    const events: number[] = [];
    const commands: number[] = [];
    async function startReplica() {
      const hub = await hubs.connect(url);
      const subscriptions = await Promise.all([
        consuming(
          hub.transport.onEvent(
            pipeline,
            ({ value }) => sleep(2).then(() => void events.push(Number(value))),
            MANY,
          ),
        ),
        consuming(
          hub.transport.onCommand(
            pipeline,
            (command) => (commands.push(Number(command.value)), sleep(2).then(() => echo(command))),
            MANY,
          ),
        ),
      ]);
      return () =>
        Promise.all(subscriptions.map((subscription) => subscription.close())).then(() => hub.close());
    }
    const stops = await Promise.all(range(count).map(startReplica));

    const sender = await hubs.connect(url);
    let sent = 0;
    let restarting = true;
    const load = range(64).map(async () => {
      while (restarting) {
        const n = sent++;
        await sender.transport.sendEvent(pipeline, message(n), AUTO);
        expect(await sender.transport.sendCommand(pipeline, message(n), 20_000)).toEqual({
          success: true,
          result: String(n),
        });
      }
    });
    for (const round of range(3)) {
      const before = sent;
      await waitFor(() => sent > before + 200);
      await stops[round % count]!();
      stops[round % count] = await startReplica();
    }
    restarting = false;
    await Promise.all(load);
    await waitFor(() => events.length >= sent);
    expect(sorted(events)).toEqual(range(sent));
    expect(sorted(commands)).toEqual(range(sent));
  },
);

it.each(QUEUE_TYPES)(
  'sets aside a message that kills the process, and not its neighbours, on %s queues',
  async (defaultQueueType) => {
    const { url, pipeline } = await stageOnNewVhost({ defaultQueueType });
    const hub = await hubs.connect(url);
    for (const value of [0, 1, 'poison', 2, 3, 4])
      await hub.transport.sendEvent(pipeline, message(value), { style: 'queue' });

    const script = join(__dirname, 'crashing-host.shared-spec.ts');
    const handled = new Set<string>();
    let crashes = -1;
    let host: Child;
    do {
      crashes++;
      host = new Child(process.execPath, ['--import', 'tsx', script, url, JSON.stringify(pipeline)], {
        cwd: PROJECT_ROOT,
      });
      await waitFor(() => {
        for (const [, value] of host.stdout.matchAll(/handled (\d)/g)) handled.add(value!);
        return !host.running || (handled.size === 5 && host.stdout.includes('set aside'));
      });
    } while (!host.running && crashes < 8);

    expect(crashes).toBe(4);
    expect(await toArray(hub.setAside.list(pipeline))).toMatchObject([
      { value: '"poison"', reason: 'The process died 4 times while it handled this message' },
    ]);
  },
);

it('hands a command that one replica gives back to another', async () => {
  const { url, pipeline } = await stageOnNewVhost();
  const [leaving, staying] = [await hubs.connect(url), await hubs.connect(url)];
  const subscription = await consuming(
    leaving.transport.onCommand(
      pipeline,
      async () => {
        void subscription.close();
        throw new HandBackError('shutting down');
      },
      MANY,
    ),
  );
  await consuming(staying.transport.onCommand(pipeline, echo, MANY));
  expect(await leaving.transport.sendCommand(pipeline, message(1), 20_000)).toEqual({
    success: true,
    result: '1',
  });
});

it.each(QUEUE_TYPES)(
  'shows all set-aside messages to each of several readers at once, on %s queues',
  async (defaultQueueType) => {
    const { url, pipeline } = await stageOnNewVhost({ defaultQueueType });
    const [first, second] = [await hubs.connect(url), await hubs.connect(url)];
    for (const n of range(5))
      await first.setAside.add(pipeline, { kind: 'run', value: `${n}`, reason: 'It failed' });

    const lists = await Promise.all(
      [first, first, second, second].map((hub) => toArray(hub.setAside.list(pipeline))),
    );
    expect(lists.map(({ length }) => length)).toEqual([5, 5, 5, 5]);
    const [, purged] = await Promise.all([
      toArray(first.setAside.list(pipeline)),
      second.setAside.purge(pipeline),
    ]);
    expect(purged).toBe(5);
  },
);
