import { setTimeout as sleep } from 'node:timers/promises';
import { call, onEvent, send, writeDataflow } from '../e2e/dataflow-files';
import type { RabbitMq } from '../support';
import { Dice, type Fault } from './faults';
import { type Fleet, Member } from './fleet';
import { setAsideReasons } from './hosts';
import { audit, type Ledger, startLedger } from './ledger';
import { gatewayPipelines, Traffic } from './traffic';

export interface StormPlan {
  nodes: RabbitMq[];
  seed: number;
  /** The traffic goes on until this many events are confirmed, and this many commands have an outcome. */
  events: number;
  commands: number;
  lanes: number;
  /** Dealt in shuffled rounds. The traffic lasts for at least one whole round. */
  faults: Fault[];
  onRecovered?(fault: string, seconds: number): void;
}

export interface StormReport {
  faults: number;
  events: { confirmed: number; lost: number; duplicates: number };
  commands: { answered: number; failed: number; duplicates: number };
  setAside: number;
  /** Empty if every guarantee held. */
  violations: string[];
}

/** An event that has not come after this long without any other is lost. */
const QUIET_MS = 30_000;
const RECOVERY = { timeoutMs: 90_000 };

/** R passes events on to S, so replicas are killed as senders too. C answers commands, with D's help. */
const dataflowFor = (replica: string, ledger: Ledger) =>
  writeDataflow({
    ...gatewayPipelines('R', 'C'),
    R: [onEvent, send('S')],
    S: [onEvent, ledger.node('events', replica, 20)],
    C: [onEvent, call('D')],
    D: [onEvent, ledger.node('commands', replica, 100)],
  });

/** Sends traffic through three replicas while one fault follows another, and then checks the books. */
export async function runStorm(plan: StormPlan): Promise<StormReport> {
  const ledger = await startLedger();
  const fleet = await startFleet(plan.nodes, ledger);
  const dice = new Dice(plan.seed);
  const traffic = new Traffic(fleet.gateway.host, plan.lanes);
  const isEnough = () =>
    traffic.confirmed.length >= plan.events &&
    traffic.answered.length + traffic.failed.length >= plan.commands;

  let faults = 0;
  try {
    await recovery(fleet, traffic);
    for (let round: Fault[] = []; faults < plan.faults.length || !isEnough(); faults++) {
      if (round.length === 0) round = dice.shuffled(plan.faults);
      const fault = round.pop()!;
      await sleep(dice.below(1000));
      await fault.strike(fleet, dice);
      const mendedAt = performance.now();
      await recovery(fleet, traffic);
      plan.onRecovered?.(fault.name, (performance.now() - mendedAt) / 1000);
    }
  } finally {
    await traffic.stop();
  }

  await lastEvents(traffic, ledger);
  const events = audit(traffic.confirmed, ledger.numbers('events'));
  const commands = audit(traffic.answered, ledger.numbers('commands'));
  const setAside = await setAsideReasons(dataflowFor('nobody', ledger), fleet.vhostUrl);
  return {
    faults,
    events: {
      confirmed: traffic.confirmed.length,
      lost: events.lost.length,
      duplicates: events.duplicates.length,
    },
    commands: {
      answered: traffic.answered.length,
      failed: traffic.failed.length,
      duplicates: commands.duplicates.length,
    },
    setAside: setAside.length,
    violations: [
      ...traffic.violations,
      ...events.lost.map((n) => `Event ${n} was confirmed and never ran`),
      ...commands.lost.map((n) => `Command ${n} was answered and never ran`),
      ...traffic.failed.filter((error) => !error.includes('No reply within')),
      ...setAside.map((reason) => `Set aside: ${reason}`),
    ],
  };
}

async function startFleet(nodes: RabbitMq[], ledger: Ledger): Promise<Fleet> {
  const vhostUrl = await nodes[0]!.newVhost({ defaultQueueType: nodes.length > 1 ? 'quorum' : 'classic' });
  // Each prefers another node of a cluster.
  const start = (name: string, first: number, only: string) =>
    Member.start(name, [...nodes.slice(first), ...nodes.slice(0, first)], vhostUrl, [
      dataflowFor(name, ledger),
      '--only',
      ...only,
    ]);
  const replicas = await Promise.all([0, 1, 2].map((index) => start(`replica${index}`, index, 'RSCD')));
  const gateway = await start('gateway', 0, 'IJ');
  await Promise.all([gateway, ...replicas].map(({ host }) => host.ready()));
  return { nodes, vhostUrl, ledger, gateway, replicas };
}

/** Throws unless, with no help, all hosts turn ready and each replica runs events and commands again. */
async function recovery({ gateway, replicas, ledger }: Fleet, traffic: Traffic): Promise<void> {
  const since = performance.now();
  const [confirmed, answered] = [traffic.confirmed.length, traffic.answered.length];
  for (const { name, host } of replicas) {
    const hasRun = (book: string) =>
      (ledger.entries(book).findLast(({ replica }) => replica === name)?.at ?? 0) > since;
    await host.waitFor(() => hasRun('events') && hasRun('commands') && host.isReady(), RECOVERY);
  }
  const { host } = gateway;
  await host.waitFor(
    () => traffic.confirmed.length > confirmed && traffic.answered.length > answered && host.isReady(),
    RECOVERY,
  );
}

async function lastEvents(traffic: Traffic, ledger: Ledger): Promise<void> {
  const isQuiet = () => performance.now() - ledger.entries('events').at(-1)!.at > QUIET_MS;
  while (audit(traffic.confirmed, ledger.numbers('events')).lost.length > 0 && !isQuiet()) await sleep(250);
}
