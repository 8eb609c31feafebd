import { codeOf, messageOf } from '@dataflow-host/common';
import type { HubCall } from '@dataflow-host/octomesh';
import { Logger } from '@nestjs/common';
import { ReportQueue } from '../reporting/report-queue';
import type { AdapterGroup } from './adapter-topics';
import { Wakeup } from './wakeup';

/** Longer than the controller may take for a call. A change of holder ends the wait sooner. */
const RELAY_TIMEOUT_MS = 120_000;
const RETRY_MS = 1000;

/** Takes this replica's reports to the holder, which may be this replica itself, in order and until they arrive. */
export class ReportRelay {
  private readonly wakeup = new Wakeup();
  readonly queue = new ReportQueue(() => this.isWaitingForCalls && this.wakeup.notify());
  private holderId?: string;
  private isRegistered = false;
  private isWaitingForCalls = false;
  private giveUp?: (done: 0) => void;

  routeTo(holderId: string, isRegistered: boolean): void {
    if (holderId !== this.holderId) this.retry();
    else if (isRegistered && !this.isRegistered) this.wakeup.notify();
    this.holderId = holderId;
    this.isRegistered = isRegistered;
  }

  /** For when an answer may have been lost. The controller may then get some calls twice. */
  retry(): void {
    this.giveUp?.(0);
    this.wakeup.notify();
  }

  get isBusy(): boolean {
    return !this.queue.isEmpty;
  }

  async run(group: AdapterGroup, signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.retry());
    while (!signal.aborted) {
      const { holderId, queue } = this;
      const canSend = holderId !== undefined && this.isRegistered && !queue.isEmpty;
      if (canSend && (await queue.deliverNext((calls) => this.relay(group, holderId, calls)))) continue;
      this.isWaitingForCalls = queue.isEmpty;
      await this.wakeup.sleep(RETRY_MS);
      this.isWaitingForCalls = false;
    }
  }

  private relay(group: AdapterGroup, holderId: string, calls: HubCall[]): Promise<number> {
    return new Promise((resolve) => {
      this.giveUp = resolve;
      group.ask(holderId, 'relay', calls, RELAY_TIMEOUT_MS).then(resolve, (error) => {
        if (codeOf(error) !== 'MESSAGE_TOO_LARGE') return resolve(0);
        if (calls.length > 1) return resolve(this.relay(group, holderId, calls.slice(0, 1)));
        new Logger('Adapter').warn(`A report cannot reach the controller. ${messageOf(error)}`);
        resolve(1);
      });
    });
  }
}
