import { messageOf, pause } from '@dataflow-host/common';
import { type Bus, exchangeExists, type Frame, inspectQueue } from '@dataflow-host/masstransit';
import { Logger } from '@nestjs/common';
import { passOn } from './pass-on';
import type { Routes } from '../wire/routes';

const POLL_MS = 1000;
const logger = new Logger('EventHub');

/**
 * Sends to a pipeline whose style is not known: to the topic, and to the event queue what comes back. While
 * that happens it watches the queue, to send there directly while it has consumers, and to pass on what
 * waits there when a topic subscriber appears instead.
 */
export class AutoSender {
  private cameBack = false;
  private queueHasConsumers = false;
  private onTopic = 0;
  private watching = false;
  private lookAgain = false;
  /** A copy of the oldest waiting event. Trying the topic with it leaves the queue untouched. */
  private oldest?: Frame;
  private backlog = 0;

  constructor(
    private readonly bus: Bus,
    private readonly routes: Routes,
    private readonly closed: AbortSignal,
  ) {
    // An earlier run may have left events waiting.
    void this.watch();
  }

  async send(frame: Frame, signal?: AbortSignal): Promise<void> {
    const { publisher } = this.bus;
    // Going direct while others may still come back would overtake them.
    if (!(this.cameBack && this.queueHasConsumers && this.onTopic === 0)) {
      this.onTopic++;
      try {
        if (await publisher.send(this.routes.tryTopic, frame, signal)) return;
      } finally {
        this.onTopic--;
      }
      this.cameBack = true;
    }
    await publisher.send(this.routes.eventQueue, frame, signal);
    void this.watch();
  }

  private async watch(): Promise<void> {
    this.lookAgain = true;
    if (this.watching) return;
    this.watching = true;
    while (this.lookAgain && !this.closed.aborted) {
      this.lookAgain = false;
      const more = await this.look().catch((error) => {
        logger.debug(`Cannot look at ${this.routes.names.events}: ${messageOf(error)}`);
        return true;
      });
      this.lookAgain ||= more;
      if (this.lookAgain) await pause(POLL_MS, this.closed);
    }
    this.watching = this.cameBack = this.queueHasConsumers = false;
    this.oldest = undefined;
    this.backlog = 0;
  }

  /** Tells whether there is reason to go on watching. */
  private async look(): Promise<boolean> {
    const { names } = this.routes;
    const { consumerCount = 0, messageCount = 0 } =
      (await inspectQueue(this.bus.receiving, names.events)) ?? {};
    const gainedConsumers = consumerCount > 0 && !this.queueHasConsumers;
    this.queueHasConsumers = consumerCount > 0;
    if (this.queueHasConsumers || messageCount < this.backlog) this.oldest = undefined;
    const waitedBefore = this.backlog > 0;
    this.backlog = messageCount;

    if (this.queueHasConsumers) return !(gainedConsumers && (await this.isBound()));
    if (messageCount === 0) return false;
    // Its pipeline may be starting right now, and would find the oldest event taken.
    if (!waitedBefore) return true;
    if (this.oldest) {
      if (!(await this.bus.publisher.send(this.routes.tryTopic, this.oldest, this.closed))) return true;
    } else if (await this.isBound()) {
      return false;
    }
    const delivered = this.oldest;
    this.oldest = undefined;
    const { count, left, refused, looped } = await passOn(this.bus, this.routes, delivered);
    if (count > 0 && !looped)
      logger.log(`Passed ${count} waiting event(s) from ${names.events} to the topic`);
    this.oldest = refused;
    this.backlog = left;
    return !looped;
  }

  /** Then the topic leads to the queue, and there is nothing to choose or pass on. */
  private async isBound(): Promise<boolean> {
    const bound = await exchangeExists(this.bus.receiving, this.routes.names.boundMarker);
    if (bound) this.cameBack = false;
    return bound;
  }
}
