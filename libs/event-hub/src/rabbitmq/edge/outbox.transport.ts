import { randomUUID } from 'node:crypto';
import { TooLargeError } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { PipelineAddress, PipelineMessage } from '../../contract/messages';
import { pipelineKey } from '../../contract/pipeline-key';
import type { SendOptions, Subscription, Transport } from '../../contract/transport';
import type { Outbox } from '../../outbox/outbox';
import { RabbitMqTransport } from '../transport/rabbitmq.transport';
import { readEntry, writeEntry } from './outbox-entry';
import type { OutboxSetAsideStore } from './outbox-set-aside.store';

/** The lane of messages that are over the broker's own size limit. They wait there until it is raised. */
const TOO_LARGE = 'too-large';
/** So that the events of the last runs are neither left behind nor sent twice by an ordinary stop. */
const LAST_FORWARDING_MS = 2000;

const logger = new Logger('Outbox');

/** Confirms an event once it is in the outbox, and sends it on from there. */
export class OutboxTransport extends RabbitMqTransport {
  /** One object for each pipeline, since routes are remembered by it. */
  private readonly targets = new Map<string, PipelineAddress>();

  constructor(
    private readonly outbox: Outbox,
    private readonly largestEntry: number,
    private readonly errorQueues: OutboxSetAsideStore,
    ...transport: ConstructorParameters<typeof RabbitMqTransport>
  ) {
    super(...transport);
    outbox.start((entry, lane, signal) =>
      this.deliver(entry, lane, signal).catch((error: unknown) => {
        if (!(error instanceof TooLargeError) || lane === TOO_LARGE) throw error;
        logger.error(`A message stays in the outbox while later ones go on. ${error.message}`);
        // It must not wait for room, which only its own leaving would make.
        return outbox.add(TOO_LARGE, entry, signal, true);
      }),
    );
  }

  override async sendEvent(
    target: PipelineAddress,
    message: PipelineMessage,
    { style, signal, messageId: id = randomUUID() }: SendOptions,
  ): Promise<void> {
    const entry = writeEntry({ kind: 'event', target, id, style, message }, this.largestEntry);
    return this.outbox.add(pipelineKey(target), entry, signal);
  }

  /** A broker that is away holds no pipeline up. One that is there and takes nothing needs attention. */
  override outageOf(target: PipelineAddress): string | undefined {
    const heldBack = this.outbox.whyHeldBack(pipelineKey(target));
    return heldBack ?? (this.status.state === 'connected' ? super.outageOf(target) : undefined);
  }

  override onEvent(...args: Parameters<Transport['onEvent']>): Subscription {
    return this.standingByOffline(super.onEvent(...args));
  }

  override onCommand(...args: Parameters<Transport['onCommand']>): Subscription {
    return this.standingByOffline(super.onCommand(...args));
  }

  override onExecute(...args: Parameters<Transport['onExecute']>): Subscription {
    return this.standingByOffline(super.onExecute(...args));
  }

  override onTick(...args: Parameters<Transport['onTick']>): Subscription {
    return this.standingByOffline(super.onTick(...args));
  }

  override onReplay(...args: Parameters<Transport['onReplay']>): Subscription {
    return this.standingByOffline(super.onReplay(...args));
  }

  override async close(): Promise<void> {
    await this.outbox
      .close(this.status.state === 'connected' ? LAST_FORWARDING_MS : 0)
      .finally(() => super.close());
  }

  private deliver(text: string, lane: string, signal: AbortSignal): Promise<void> {
    const entry = readEntry(text);
    if (!this.targets.has(lane) || lane === TOO_LARGE) this.targets.set(lane, entry.target);
    const target = this.targets.get(lane)!;
    return entry.kind === 'event'
      ? super.sendEvent(target, entry.message, { style: entry.style, messageId: entry.id, signal })
      : this.errorQueues.forward(target, entry.document, signal);
  }

  /** The host is ready without the broker, so a subscription that waits for it is not `starting`. */
  private standingByOffline(subscription: Subscription): Subscription {
    return {
      get state() {
        return subscription.state === 'starting' ? 'standing-by' : subscription.state;
      },
      get reason() {
        return subscription.reason;
      },
      close: () => subscription.close(),
    };
  }
}
