import { pause } from '@dataflow-host/common';
import type { BrokerConnection } from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import { CONFIRM_EVERY_MS, type LeaseQueue } from './lease-queue';

const logger = new Logger('EventHub');

/** Gives up all the leases of a connection when the broker has not confirmed them in time. */
export class LeaseTrust {
  private readonly held = new Set<LeaseQueue>();
  private deadline?: NodeJS.Timeout;
  private confirming = false;

  /** A holder stops before the broker frees its lease, and before a standby replaces its queue. */
  readonly lastsMs: number;

  /** @param freedAfterMs The shortest silence after which either can happen. */
  constructor(
    private readonly connection: BrokerConnection,
    readonly freedAfterMs: number,
  ) {
    this.lastsMs = freedAfterMs - CONFIRM_EVERY_MS;
  }

  add(lease: LeaseQueue, confirmedAt: number): void {
    if (this.held.size === 0) this.trustFrom(confirmedAt);
    this.held.add(lease);
    lease.lost.addEventListener('abort', () => this.delete(lease));
    if (!this.confirming) void this.keepConfirming();
  }

  delete(lease: LeaseQueue): void {
    this.held.delete(lease);
    if (this.held.size === 0) clearTimeout(this.deadline);
  }

  private async keepConfirming(): Promise<void> {
    this.confirming = true;
    while (this.held.size > 0) {
      const asked = performance.now();
      const leases = [...this.held];
      // A lease whose signature is refused ends with its channel. One write speaks for the whole connection.
      const signed = Promise.allSettled(leases.map((lease) => lease.sign()));
      const [write] = await Promise.allSettled([leases[0]?.reachMajority(), signed]);
      if (write.status === 'fulfilled' && this.held.size > 0) this.trustFrom(asked);
      await pause(CONFIRM_EVERY_MS);
    }
    this.confirming = false;
  }

  private trustFrom(time: number): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.giveUp(), Math.max(0, time + this.lastsMs - performance.now()));
  }

  private giveUp(): void {
    logger.warn(
      `Giving up ${this.held.size} lease(s): the broker has not answered for ${this.lastsMs / 1000} s`,
    );
    this.connection.reset('the broker did not answer in time');
  }
}
