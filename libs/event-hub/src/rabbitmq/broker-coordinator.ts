import { codeOf, ignore, messageOf, pause, within } from '@dataflow-host/common';
import {
  BrokerCell,
  BrokerConnection,
  type Bus,
  type ConnectionOptions,
  declareShared,
  keepOpen,
  type OpenChannel,
} from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import type { StateStore } from '../coordination';
import { HandBackError } from '../errors';
import type { Claim } from '../local/competing-lease';
import { translate } from './transport-errors';

/** The broker drops a silent connection, and with it the lease, after 4 to 6 s. */
const HEARTBEAT_SECONDS = 2;
/** So the holder trusts the lease for less than 4 s after it last knew that the broker heard it. */
const TRUST_MS = 3500;
const PING_MS = 500;
const STATE_VERSION = 1;
const logger = new Logger('EventHub');

/**
 * A lease is the exclusive consumer of a queue, on a connection of its own with a short heartbeat. An exclusive
 * queue would stay locked while its cluster node is down. State is read on the same connection, so whatever a
 * frozen holder has in hand is back in its queue when the lease becomes free.
 */
export class BrokerCoordinator {
  private readonly connection: BrokerConnection;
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
  }

  acquire(queue: string, closed: AbortSignal, standBy: () => void): Promise<Claim> {
    return new Promise((resolve, reject) => {
      const ended: Promise<void> = keepOpen(closed, {
        open: (signal) => this.connection.open(signal),
        serve: async (channel) => {
          const lost = await this.win(channel, queue);
          await new Promise<void>((released) => {
            const release = () => {
              if (!lost.aborted) this.fences.delete(queue);
              released();
              return within(TRUST_MS, ended);
            };
            resolve({ lost, release });
          });
        },
        onFailure: (error) => messageOf(error).includes('in exclusive use') && standBy(),
      });
      void ended.then(() => reject(new Error('The lease is closed')));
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

  /** Gives the signal that aborts when the lease is lost. Closing the channel releases it. */
  private async win(channel: OpenChannel, queue: string): Promise<AbortSignal> {
    await declareShared(this.connection, channel, queue);
    const asked = performance.now();
    const onCancel = () => void channel.close(new Error('its queue was deleted'));
    await channel.raw.consume(queue, onCancel, { exclusive: true });

    const lost = new AbortController();
    this.fences.set(queue, lost.signal);
    void channel.ended.then((reason) =>
      lost.abort(new HandBackError(`The lease is lost: ${reason.message}`)),
    );
    this.keepTrust(channel, queue, asked).catch(ignore);
    return lost.signal;
  }

  private async keepTrust(channel: OpenChannel, queue: string, lastHeard: number): Promise<void> {
    while (!channel.aborted) {
      const asked = performance.now();
      if (!(await within(lastHeard + TRUST_MS - asked, channel.raw.checkQueue(queue)))) {
        logger.warn(`Giving up the lease ${queue}: the broker has not answered for ${TRUST_MS / 1000} s`);
        return this.connection.reset('the broker did not answer in time');
      }
      lastHeard = asked;
      await pause(PING_MS);
    }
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
