import { codeOf, HandBackError, ignore, messageOf, within } from '@dataflow-host/common';
import {
  StoredText,
  BrokerConnection,
  type Bus,
  type ConnectionOptions,
  hasLostRace,
  heartbeatSecondsOf,
  keepOpen,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import type { Coordination, Lease, StateStore } from '../../contract/coordination';
import type { PipelineAddress } from '../../contract/messages';
import { Leases } from '../../leases/leases';
import { coordinationName } from '../wire/names';
import type { RoutesOf } from '../wire/routes';
import type { Claim } from '../../leases/competing-lease';
import { LeaseQueue } from './lease-queue';
import { LeaseTrust } from './lease-trust';

const STATE_VERSION = 1;
/** Unless the URL names one. A longer one would not let a standby replace a silent holder within 10 s. */
const HEARTBEAT_SECONDS = 2;
/** The broker's own default, which it would impose on a longer one. */
const LONGEST_HEARTBEAT_SECONDS = 60;
const logger = new Logger('EventHub');

/**
 * Leases have a connection of their own. State is read on the same connection, so whatever
 * a frozen holder has in hand is back in its queue when the lease becomes free.
 */
export class BrokerCoordination implements Coordination {
  private readonly leases = new Leases();
  private readonly texts = new Map<string, StoredText>();
  /** By lease: aborted while this process competes for it without holding it. */
  private readonly fences = new Map<string, AbortSignal>();
  private link?: { readonly connection: BrokerConnection; readonly trust: LeaseTrust };
  private isClosed = false;

  constructor(
    private readonly bus: Bus,
    private readonly routesOf: RoutesOf,
    private readonly options: ConnectionOptions,
  ) {}

  lease(pipeline: PipelineAddress, name: string, work: (held: AbortSignal) => Promise<void>): Lease {
    const queue = coordinationName(this.routesOf(pipeline).names, 'lease', name);
    return this.leases.compete(queue, work, async (closed, standBy) => this.acquire(queue, closed, standBy));
  }

  state(pipeline: PipelineAddress, name: string, leaseName = name): StateStore {
    const { names } = this.routesOf(pipeline);
    const queue = coordinationName(names, 'state', name);
    const leaseQueue = coordinationName(names, 'lease', leaseName);
    const stored =
      this.texts.get(queue) ?? new StoredText(this.connect().connection, this.bus.publisher, queue);
    this.texts.set(queue, stored);
    const update = (change: (texts: string[]) => string | undefined) =>
      stored.update(change, this.fences.get(leaseQueue)).catch((error: unknown) => {
        if (codeOf(error) === 'MESSAGE_TOO_LARGE') throw error;
        throw new HandBackError(`The state in ${queue} cannot be reached: ${messageOf(error)}`, {
          cause: error,
        });
      });
    return {
      place: `the queue ${queue}`,
      sibling: (other) => this.state(pipeline, other, leaseName),
      read: async () => parseState(await update((texts) => texts.at(-1)), queue),
      write: async (text) => void (await update(() => JSON.stringify({ version: STATE_VERSION, text }))),
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.leases.abortAll();
    await this.link?.connection.close();
  }

  /** On first use, since most hosts never need this connection. */
  private connect() {
    if (this.link) return this.link;
    if (this.isClosed) throw new HandBackError('The event hub is closed');
    // The broker drops a silent connection, and with it the leases, after two to three heartbeats.
    const asked = this.options.urls.map(heartbeatSecondsOf).find(Boolean);
    const heartbeat = Math.min(asked ?? HEARTBEAT_SECONDS, LONGEST_HEARTBEAT_SECONDS);
    const withHeartbeat = (text: string): string => {
      const url = new URL(text);
      url.searchParams.set('heartbeat', String(heartbeat));
      return url.href;
    };
    const renew = () => {
      const login = this.options.renew?.() ?? this.options;
      return { ...login, urls: login.urls.map(withHeartbeat) };
    };
    const connection = new BrokerConnection({ ...this.options, renew }, 'leases');
    return (this.link = { connection, trust: new LeaseTrust(connection, 2 * heartbeat * 1000) });
  }

  private acquire(queue: string, closed: AbortSignal, standBy: () => void): Promise<Claim> {
    const { connection, trust } = this.connect();
    let problem: string | undefined;
    return new Promise((resolve, reject) => {
      const ended: Promise<void> = keepOpen(closed, {
        open: (signal) => connection.open(signal),
        serve: async (channel) => {
          const lease = new LeaseQueue(connection, channel, queue, trust.freedAfterMs);
          trust.add(lease, await lease.win(closed, standBy));
          const { lost } = lease;
          this.fences.set(queue, lost);
          await new Promise<void>((released) => {
            const release = () => {
              if (!lost.aborted) this.fences.delete(queue);
              released();
              return within(trust.lastsMs, ended);
            };
            resolve({ lost, release });
          });
          trust.delete(lease);
          await lease.remove().catch(ignore);
        },
        onFailure: (error) => {
          const message = messageOf(error);
          if (hasLostRace(error) || message === problem || connection.state !== 'connected') return;
          logger.warn(`Cannot compete for ${queue}, trying again: ${(problem = message)}`);
        },
      });
      // At once, since a request to a dead or cut-off node can hang.
      const giveUp = () => reject(new Error('The lease is closed'));
      closed.addEventListener('abort', giveUp);
      void ended.then(giveUp).then(() => closed.removeEventListener('abort', giveUp));
    });
  }
}

function parseState(stored: string | undefined, queue: string): string | undefined {
  if (stored === undefined) return undefined;
  const { version, text } = JSON.parse(stored) as { version: unknown; text: string };
  if (version === STATE_VERSION) return text;
  throw new Error(
    `The state in ${queue} has format version ${String(version)}, and this release reads ${STATE_VERSION}`,
  );
}
