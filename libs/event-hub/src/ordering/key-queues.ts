import { LONGEST_TIMER_MS } from '@dataflow-host/common';

export type RunOutcome = 'finished' | 'postponed' | 'handed-back';

/** An event that waits for its turn: in memory while its source still has it, or else in a store. */
export interface QueuedEvent {
  /** Undefined for an event that neither waits for others nor holds any back. */
  readonly key: string | undefined;
  /** When it may run, as `Date.now()` counts. */
  dueAt: number;
  redeliveries: number;
  /** Orders the stored events of a key. An event has one as soon as storing it has begun. */
  position?: number;
  /** Its source cannot wait, so it is stored if its turn does not come soon. */
  readonly isUrgent?: boolean;
  /** Never rejects. An event that is `finished` has been handled or set aside. */
  run(): Promise<RunOutcome>;
  /** Makes the fields above durable with the event, and then frees its source. Never rejects. */
  store(): Promise<void>;
  /** Removes it from its source or from the store. Never rejects. */
  remove(): Promise<void>;
}

/** The events of one key. Only the first may run, and the stored ones come before the others. */
export interface KeyQueue {
  readonly key: string | symbol;
  readonly events: QueuedEvent[];
  stored: number;
  /** Since when the first event has been first. */
  firstSince: number;
  timer?: NodeJS.Timeout;
}

const HAND_BACK_PAUSE_MS = 1000;
/** Bounds the memory for knowing what is stored. Past it, events that are held back stay at their source. */
const MOST_STORED = 100_000;

/**
 * Runs the events of each key one at a time and in order. An event that is postponed moves to a store with all that
 * follow it, so that their source can go on with other keys. The store alone is enough to resume after a crash.
 */
export class KeyQueues {
  running = 0;
  private stored = 0;
  private lastPosition = 0;
  private readonly queues = new Map<string | symbol, KeyQueue>();
  /** Those whose first event is due, but must not be loaded from the store yet. */
  private readonly ready = new Set<KeyQueue>();
  private stopping?: Promise<void>;
  private onIdle?: () => void;

  constructor(
    private readonly redelivery: readonly number[],
    private readonly concurrency: number,
  ) {}

  get isEmpty(): boolean {
    return this.queues.size === 0;
  }

  /** How long it is until the last of the postponed events is due. */
  get longestDelayMs(): number {
    let last = 0;
    for (const { events } of this.queues.values()) last = Math.max(last, events[0]?.dueAt ?? 0);
    return Math.max(0, last - Date.now());
  }

  get isStopped(): boolean {
    return this.stopping !== undefined;
  }

  /** How many events are due but not running, wait for redelivery, and wait behind those. */
  get counts(): { backlog: number; redelivering: number; heldBack: number } {
    const counts = { backlog: -this.running, redelivering: 0, heldBack: 0 };
    for (const queue of this.queues.values()) {
      if (isPostponed(queue)) {
        counts.redelivering++;
        counts.heldBack += queue.events.length - 1;
      } else counts.backlog += queue.events.length;
    }
    return { ...counts, backlog: Math.max(0, counts.backlog) };
  }

  /** Takes over what is in the store, before any new event is added. */
  resume(events: readonly QueuedEvent[]): void {
    for (const event of events.toSorted((a, b) => a.position! - b.position!)) this.add(event);
  }

  add(event: QueuedEvent): KeyQueue {
    const key = event.key ?? Symbol();
    let queue = this.queues.get(key);
    if (!queue) this.queues.set(key, (queue = { key, events: [], stored: 0, firstSince: performance.now() }));
    if (event.position !== undefined) void this.store(queue);
    queue.events.push(event);
    if (event.position !== undefined) {
      queue.stored++;
      this.stored++;
      this.lastPosition = Math.max(this.lastPosition, event.position);
    }
    if (queue.events.length === 1) this.schedule(queue);
    else if (isPostponed(queue) && this.hasRoom) void this.store(queue);
    return queue;
  }

  get hasRoom(): boolean {
    return this.stored < MOST_STORED;
  }

  /** Those with events that are still at their source. */
  unstored(): KeyQueue[] {
    return [...this.queues.values()].filter(({ events, stored }) => events.length > stored);
  }

  /** Includes the event that is running, or a crash would let the stored ones overtake it. */
  store(queue: KeyQueue): Promise<unknown> {
    const events = queue.events.slice(queue.stored);
    queue.stored += events.length;
    this.stored += events.length;
    return Promise.all(
      events.map((event) => {
        // By the clock, so that it differs from that of any late copy from an earlier process.
        event.position = this.lastPosition = Math.max(this.lastPosition + 1, Date.now() * 1000);
        return event.store();
      }),
    );
  }

  /** Starts no further run, and resolves when those under way have ended. */
  stop(): Promise<void> {
    return (this.stopping ??= new Promise((resolve) => {
      for (const { timer } of this.queues.values()) clearTimeout(timer);
      this.onIdle = resolve;
      if (this.running === 0) resolve();
    }));
  }

  private schedule(queue: KeyQueue): void {
    const [first] = queue.events;
    if (!first) return void this.queues.delete(queue.key);
    if (this.stopping) return;
    const waitMs = first.dueAt && first.dueAt - Date.now();
    if (waitMs > 0) queue.timer = setTimeout(() => this.schedule(queue), Math.min(waitMs, LONGEST_TIMER_MS));
    else if ((queue.stored > 0 || first.isUrgent) && this.running >= this.concurrency * 2)
      this.ready.add(queue);
    else void this.run(queue, first);
  }

  private async run(queue: KeyQueue, event: QueuedEvent): Promise<void> {
    this.running++;
    const outcome = await event.run();
    if (outcome === 'finished') {
      const removed = event.remove();
      // At once, so that it is not stored while it is being removed.
      queue.events[0] = REMOVING;
      await removed;
      queue.events.shift();
      queue.firstSince = performance.now();
      if (queue.stored > 0) {
        queue.stored--;
        this.stored--;
      }
    } else if (outcome === 'postponed') {
      event.dueAt = Date.now() + (this.redelivery[event.redeliveries++] ?? 0);
      await Promise.all([queue.stored > 0 && event.store(), this.store(queue)]);
    } else event.dueAt = Date.now() + HAND_BACK_PAUSE_MS;

    this.running--;
    for (const waiting of this.ready) {
      this.ready.delete(waiting);
      if (!this.stopping) void this.run(waiting, waiting.events[0]!);
      break;
    }
    this.schedule(queue);
    if (this.running === 0) this.onIdle?.();
  }
}

const done = () => Promise.resolve();
/** Keeps the place of a finished event until its source has let go of it. */
const REMOVING: QueuedEvent = {
  key: undefined,
  dueAt: 0,
  redeliveries: 0,
  store: done,
  remove: done,
  run: () => Promise.resolve('finished'),
};

function isPostponed({ events: [first] }: KeyQueue): boolean {
  return first !== undefined && first.redeliveries > 0 && first.dueAt > Date.now();
}
