import { randomUUID } from 'node:crypto';
import { HandBackError, pause } from '@dataflow-host/common';
import {
  type BrokerConnection,
  CLASSIC,
  exchangeExists,
  type OpenChannel,
  outlastDeadNode,
} from '@dataflow-host/masstransit';

export const CONFIRM_EVERY_MS = 500;
const STANDBY_ASKS_EVERY_MS = 1000;
const CONSUMER_TAG = 'holder';

/**
 * One attempt to hold a lease, as the exclusive consumer of a queue. Closing the channel ends it.
 * An exclusive queue would stay locked while its cluster node is down. An auto-delete queue that was replaced
 * during a partition would take its successor with it.
 */
export class LeaseQueue {
  private readonly loss = new AbortController();
  readonly lost: AbortSignal = this.loss.signal;
  private readonly signature: string;

  constructor(
    private readonly connection: BrokerConnection,
    private readonly channel: OpenChannel,
    private readonly name: string,
    private readonly strandedAfterMs: number,
  ) {
    this.signature = `${name}::${randomUUID()}`;
    void channel.ended.then((reason) => this.lose(reason));
  }

  /** Gives a time after which the broker confirmed the lease. */
  async win(closed: AbortSignal, standBy: () => void): Promise<number> {
    const { connection, channel, name, strandedAfterMs } = this;
    const declare = () => channel.raw.assertQueue(name, { durable: true, arguments: CLASSIC });
    while ((await outlastDeadNode(connection, name, declare(), strandedAfterMs)).consumerCount > 0) {
      standBy();
      await pause(STANDBY_ASKS_EVERY_MS, closed);
      closed.throwIfAborted();
    }
    // A node that is cut off would offer a queue that the others have replaced.
    await this.reachMajority();
    const onCancel = () => this.lose(new Error('its queue is gone'));
    const consumed = channel.raw.consume(name, onCancel, { exclusive: true, consumerTag: CONSUMER_TAG });
    await outlastDeadNode(connection, name, consumed, strandedAfterMs);

    const isSignedByAnother = await exchangeExists(connection, name);
    if (isSignedByAnother) await channel.raw.deleteExchange(name);
    const asked = performance.now();
    await this.sign();
    // The last holder did not let go. If it is still at work, its next confirmation fails.
    if (isSignedByAnother) await pause(2 * CONFIRM_EVERY_MS, closed).then(() => this.sign());
    closed.throwIfAborted();
    this.lost.throwIfAborted();
    return asked;
  }

  /**
   * Closes the channel if another replica has signed since, which the consumer of a replaced queue is not told.
   * The signature is an alternate exchange, the one argument that the broker compares in a second declaration.
   */
  async sign(): Promise<void> {
    await this.channel.raw.assertExchange(this.name, 'fanout', { alternateExchange: this.signature });
  }

  /** Changes nothing, but counts as a write, which Khepri answers only with the majority of the cluster. */
  async reachMajority(): Promise<void> {
    await this.channel.raw.unbindQueue(this.name, this.name, '');
  }

  async remove(): Promise<void> {
    const { raw } = this.channel;
    await raw.deleteExchange(this.name);
    await raw.cancel(CONSUMER_TAG);
    await raw.deleteQueue(this.name, { ifUnused: true });
  }

  private lose(reason: Error): void {
    this.loss.abort(new HandBackError(`The lease is lost: ${reason.message}`));
    void this.channel.close(reason);
  }
}
