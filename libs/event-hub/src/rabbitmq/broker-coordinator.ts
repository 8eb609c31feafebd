import { codeOf, ignore, messageOf, within } from '@dataflow-host/common';
import {
  BrokerCell,
  BrokerConnection,
  type Bus,
  type ConnectionOptions,
  keepOpen,
  ReplyCode,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import type { StateStore } from '../coordination';
import { HandBackError } from '../errors';
import type { Claim } from '../local/competing-lease';
import { LeaseQueue } from './lease-queue';
import { HEARTBEAT_SECONDS, LeaseTrust, TRUST_MS } from './lease-trust';
import { translate } from './transport-errors';

const STATE_VERSION = 1;
const logger = new Logger('EventHub');

/**
 * Leases have a connection of their own, with a short heartbeat. State is read on the same connection, so whatever
 * a frozen holder has in hand is back in its queue when the lease becomes free.
 */
export class BrokerCoordinator {
  private readonly connection: BrokerConnection;
  private readonly trust: LeaseTrust;
  private readonly cells = new Map<string, BrokerCell>();
  /** By lease: aborted while this process competes for it without holding it. */
  private readonly fences = new Map<string, AbortSignal>();

  constructor(
    private readonly bus: Bus,
    options: ConnectionOptions,
  ) {
    const urls = options.urls.map((text) => {
      const url = new URL(text);
      url.searchParams.set('heartbeat', String(HEARTBEAT_SECONDS));
      return url.href;
    });
    this.connection = new BrokerConnection({ ...options, urls }, 'leases');
    this.trust = new LeaseTrust(this.connection);
  }

  acquire(queue: string, closed: AbortSignal, standBy: () => void): Promise<Claim> {
    let problem: string | undefined;
    return new Promise((resolve, reject) => {
      const ended: Promise<void> = keepOpen(closed, {
        open: (signal) => this.connection.open(signal),
        serve: async (channel) => {
          const lease = new LeaseQueue(this.connection, channel, queue);
          this.trust.add(lease, await lease.win(closed, standBy));
          const { lost } = lease;
          this.fences.set(queue, lost);
          await new Promise<void>((released) => {
            const release = () => {
              if (!lost.aborted) this.fences.delete(queue);
              released();
              return within(TRUST_MS, ended);
            };
            resolve({ lost, release });
          });
          this.trust.delete(lease);
          await lease.remove().catch(ignore);
        },
        onFailure: (error) => {
          const message = messageOf(error);
          const lostRace = codeOf(error) === ReplyCode.notFound || message.includes('in exclusive use');
          if (lostRace || message === problem || this.connection.state !== 'connected') return;
          logger.warn(`Cannot compete for ${queue}, trying again: ${(problem = message)}`);
        },
      });
      // At once, since a request to a dead or cut-off node can hang.
      const giveUp = () => reject(new Error('The lease is closed'));
      closed.addEventListener('abort', giveUp);
      void ended.then(giveUp).then(() => closed.removeEventListener('abort', giveUp));
    });
  }

  state(queue: string, leaseQueue: string): StateStore {
    const cell = this.cells.get(queue) ?? new BrokerCell(this.connection, this.bus.publisher, queue);
    this.cells.set(queue, cell);
    const update = (change: (texts: string[]) => string | undefined) =>
      cell.update(change, this.fences.get(leaseQueue)).catch((error: unknown) => {
        if (codeOf(error) === 'MESSAGE_TOO_LARGE') translate(error);
        throw new HandBackError(`The state in ${queue} cannot be reached: ${messageOf(error)}`, {
          cause: error,
        });
      });
    return {
      read: async () => parseState(await update((texts) => texts.at(-1)), queue),
      write: async (text) => void (await update(() => JSON.stringify({ version: STATE_VERSION, text }))),
    };
  }

  close(): Promise<void> {
    return this.connection.close();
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
