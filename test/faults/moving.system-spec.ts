import { idOf, onEvent, writeDataflow } from '../e2e/dataflow-files';
import { startPeer } from '../interop/peer';
import { eventually, newVhost, sharedBroker, waitFor } from '../support';
import { cli, eventQueueOf, FLOW, setAsideReasons, startReplica } from './hosts';
import { audit, startLedger } from './ledger';
import { gatewayPipelines, Traffic } from './traffic';

// These tests follow the steps in docs/moving-a-pipeline.md.

const BOTH = { events: true, commands: true };
/** MassTransit waits up to 30 s between attempts. */
const PATIENCE = { timeoutMs: 90_000, intervalMs: 100 };

/** The pipeline M on an adapter, with a host and a .NET sender that keep sending it events and commands. */
async function startStage(style) {
  const [broker, ledger] = [await newVhost(), await startLedger()];
  const moved = writeDataflow({ M: [onEvent, ledger.node('runs', 'host')] });
  const writeSenders = (events, file?) =>
    writeDataflow({ ...gatewayPipelines('M', 'M'), M: { events } }, file);
  const senders = writeSenders('auto');
  const [gateway, adapter, dotnetSender] = await Promise.all([
    startReplica(senders, broker),
    startPeer({ url: broker, ...FLOW }),
    startPeer({ url: broker, ...FLOW }),
  ]);
  const startAdapter = () => adapter.listen(idOf('M'), [style, 'command']);
  await startAdapter();

  const traffic = new Traffic(gateway, 1);
  const loads = [];
  function startLoad(peer, kind) {
    const from = `${kind}-${loads.length}`;
    const plan = { to: idOf('M'), kind, value: JSON.stringify({ from }), numbered: true, inFlight: 2 };
    const load = peer
      .load({ ...plan, pauseMs: 20, timeoutSeconds: 2 })
      .then((result) => ({ from, kind, ...result }));
    // If the test fails earlier, the peer ends with its load unanswered.
    load.catch(() => {});
    loads.push(load);
  }
  // A call that finds nobody closes the channel of its .NET process, which then repeats unconfirmed events.
  // So the calls come from another process than the events.
  startLoad(adapter, 'command');
  const resumeDotnetSender = () => startLoad(dotnetSender, style);
  resumeDotnetSender();

  const runs = {
    adapter: () => adapter.received.map(({ message }) => JSON.parse(message.value)),
    host: () => ledger.entries('runs').map(({ value }) => value),
  };
  const nameOf = ({ from = 'host', n }) => `${from} ${n}`;
  const depth = async (isWanted) =>
    (await sharedBroker().management.list('queues', broker)).find(({ name }) => isWanted(name))?.messages;

  return {
    startAdapter,
    stopAdapter: () => adapter.unlisten(idOf('M')),
    startHost: () => startReplica(moved, broker),
    retire: () => cli(broker, 'retire', moved, 'M'),
    resumeDotnetSender,
    pauseDotnetSender: () => dotnetSender.stopLoad().then(() => loads.at(-1)),
    setHostSenders(events) {
      writeSenders(events, senders);
      gateway.process.kill('SIGHUP');
    },
    eventQueueDepth: () => depth((name) => name === eventQueueOf('M')),
    subscriptionDepth: () => depth((name) => name.includes('octo::com::dataflow-')),

    /** Waits until that side has run events and commands of both senders. */
    async worksOn(side) {
      const before = runs[side]().length;
      await eventually(() => {
        const fresh = runs[side]().slice(before);
        const ofHost = (numbers) => fresh.some(({ from, n }) => !from && numbers.includes(n));
        const ofDotnet = (kind) => fresh.some(({ from }) => from?.startsWith(kind));
        expect({
          host: { events: ofHost(traffic.confirmed), commands: ofHost(traffic.answered) },
          dotnet: { events: ofDotnet(style), commands: ofDotnet('command') },
        }).toEqual({ host: BOTH, dotnet: BOTH });
      }, PATIENCE);
    },

    /** A command that the adapter drops as it stops, or that .NET sends while nobody listens, times out. */
    async expectEachRanOnce() {
      await Promise.all([traffic.stop(), dotnetSender.stopLoad(), adapter.stopLoad()]);
      const expected = [...traffic.confirmed, ...traffic.answered].map((n) => nameOf({ n }));
      for (const { from, kind, sent, failures } of await Promise.all(loads)) {
        if (kind !== 'command') expect(failures).toEqual([]);
        for (let n = 1; n <= sent; n++) {
          if (!failures.some((failure) => failure.n === n)) expected.push(nameOf({ from, n }));
        }
      }
      expect(traffic.violations).toEqual([]);
      const books = () => audit(expected, [...runs.adapter(), ...runs.host()].map(nameOf));
      await eventually(() => expect(books().lost).toEqual([]));
      const placesOf = (name) =>
        Object.entries(runs).flatMap(([side, list]) =>
          list().flatMap((run) => (nameOf(run) === name ? side : [])),
        );
      // A call that the .NET side has under way as the adapter stops can be delivered again, to the host.
      const duplicates = books().duplicates.map((name) => `${name} ran on ${placesOf(name)}`);
      const handedOver = duplicates.filter((text) => /^command-.* ran on adapter,host$/.test(text));
      expect(duplicates).toEqual(handedOver.slice(0, 2));
      expect(await setAsideReasons(moved, broker)).toEqual([]);
    },
  };
}

it.concurrent(
  'moves a pipeline from a queue-style adapter to the host and back',
  async () => {
    const stage = await startStage('queue');
    await stage.worksOn('adapter');

    const host = await stage.startHost();
    await stage.stopAdapter();
    await stage.worksOn('host');

    const adapterStarted = stage.startAdapter();
    await host.stop();
    await stage.retire();
    await adapterStarted;
    await stage.worksOn('adapter');

    await stage.expectEachRanOnce();
  },
  180_000,
);

it.concurrent(
  'moves a pipeline from a topic-style adapter to the host and back',
  async () => {
    const stage = await startStage('topic');
    await stage.worksOn('adapter');

    await stage.pauseDotnetSender();
    stage.setHostSenders('queue');
    await waitFor(async () => (await stage.eventQueueDepth()) > 0 && (await stage.subscriptionDepth()) === 0);
    const host = await stage.startHost();
    await stage.stopAdapter();
    stage.setHostSenders('auto');
    stage.resumeDotnetSender();
    await stage.worksOn('host');

    await host.stop();
    await stage.pauseDotnetSender();
    await stage.retire();
    await stage.startAdapter();
    stage.resumeDotnetSender();
    await stage.worksOn('adapter');
    await waitFor(async () => !(await stage.eventQueueDepth()), PATIENCE);
    await stage.retire();
    expect(await stage.eventQueueDepth()).toBeUndefined();

    await stage.expectEachRanOnce();
  },
  180_000,
);
