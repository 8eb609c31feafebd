import { HandBackError, ignore, messageOf, pause } from '@dataflow-host/common';
import { type EventHub } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { PipelineSupervisor } from './pipeline-supervisor';

const POLL_MS = 50;
/** A host with an outbox gives the broker this long to appear, and then leaves its messages for the next start. */
const CONNECT_SECONDS = 3;

export interface Drainable {
  readonly pipelines: readonly PipelineSupervisor[];
  readonly whyNotReady: string | undefined;
  readonly isRunning: boolean;
}

/**
 * Resolves when the sources are read and all that this caused here is done. Gives up, and interrupts the
 * runs, when something has been down for `outageTimeoutSeconds` and no run has ended meanwhile.
 */
export async function drain(host: Drainable, hub: EventHub, outageTimeoutSeconds: number): Promise<void> {
  const ended = new AbortController();
  try {
    await Promise.race([workOff(host, hub), giveUpWhenStuck(host, hub, outageTimeoutSeconds, ended.signal)]);
  } finally {
    ended.abort();
  }
}

async function workOff(host: Drainable, hub: EventHub): Promise<void> {
  const sources = host.pipelines.flatMap(({ triggers }) =>
    triggers.map(async ({ source }) => source.drained),
  );
  const outcomes = await Promise.allSettled(sources);
  await quiet(host, hub);
  await reportRedeliveries(host, hub);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function reportRedeliveries({ pipelines }: Drainable, { transport }: EventHub): Promise<void> {
  for (const { definition } of pipelines.filter(({ definition }) => definition.redelivery?.length)) {
    const { redelivering = 0, heldBack = 0 } =
      (await transport.statistics(definition.address).catch(ignore)) ?? {};
    if (redelivering === 0) continue;
    new Logger(definition.name).warn(
      `${redelivering + heldBack} event(s) wait for a redelivery that is not due yet. They are kept for the next start.`,
    );
  }
}

async function quiet(host: Drainable, hub: EventHub): Promise<void> {
  // A message on its way from the broker shows in no figure, so one quiet look is not enough.
  const looksNeeded = hub.transport.statisticsCanLag ? 4 : 1;
  let quietLooks = 0;
  let runsBefore = endedRuns(host);
  while (host.isRunning) {
    const wasIdle = await isIdle(host, hub);
    const runs = endedRuns(host);
    quietLooks = wasIdle && runs === runsBefore ? quietLooks + 1 : 0;
    if (quietLooks === looksNeeded) return;
    runsBefore = runs;
    await pause(POLL_MS);
  }
}

async function isIdle({ pipelines, whyNotReady }: Drainable, hub: EventHub): Promise<boolean> {
  if (whyNotReady || pipelines.some(({ unfinishedRuns }) => unfinishedRuns > 0)) return false;
  if (hub.outbox && hub.transport.status.state !== 'connected') return process.uptime() > CONNECT_SECONDS;
  if (hub.outbox?.statistics.messages) return false;
  const statistics = await Promise.all(
    pipelines
      .filter(({ status }) => status.state !== 'paused')
      .map(({ definition }) => hub.transport.statistics(definition.address)),
  ).catch((error: unknown) => {
    // A broker comes back, but nothing mends a wrong --state-dir.
    if (error instanceof HandBackError) return undefined;
    throw new Error(`The state folder cannot be read: ${messageOf(error)}`, { cause: error });
  });
  return statistics?.every(({ backlog }) => backlog === 0) ?? false;
}

async function giveUpWhenStuck(
  host: Drainable,
  hub: EventHub,
  seconds: number,
  ended: AbortSignal,
): Promise<void> {
  const progressSoFar = (): string => `${endedRuns(host)} ${hub.outbox?.statistics.messages}`;
  let stuckSince = performance.now();
  let before = progressSoFar();
  while (!ended.aborted) {
    const obstacle = obstacleOf(host) ?? obstacleInOutbox(hub);
    const progress = progressSoFar();
    if (!obstacle || progress !== before) stuckSince = performance.now();
    else if (performance.now() - stuckSince >= seconds * 1000) {
      const reason = `Gave up after ${seconds} s (--outage-timeout); unfinished work stays at its source. ${obstacle}`;
      for (const pipeline of host.pipelines) pipeline.hurry({ kind: 'final', reason, deadline: 0 });
      throw new Error(reason);
    }
    before = progress;
    await pause(POLL_MS, ended);
  }
}

function obstacleOf({ pipelines, whyNotReady }: Drainable): string | undefined {
  if (whyNotReady) return `Not ready: ${whyNotReady}`;
  for (const { definition, status, triggers } of pipelines) {
    if (status.state === 'outage') return `${definition.name}: ${status.reason}`;
    // To stand by for commands holds nothing up, unlike a source that has yet to be read.
    const unread = triggers.find(({ source }) => source.drained && source.state === 'standing-by');
    if (unread) return `${definition.name}: ${unread.node.label}: ${unread.source.reason}`;
  }
  return undefined;
}

function obstacleInOutbox({ outbox, transport }: EventHub): string | undefined {
  const { messages, problem = transport.status.reason } = outbox?.statistics ?? {};
  return messages ? `${messages} message(s) stay in the outbox${problem ? `: ${problem}` : ''}` : undefined;
}

function endedRuns({ pipelines }: Drainable): number {
  return pipelines.reduce((sum, { counters: { runs } }) => sum + runs.succeeded + runs.failed, 0);
}
