import { within } from '@dataflow-host/common';
import type { ConsumeMessage } from 'amqplib';
import type { Cancellation } from '../broker/open-channel';
import { TransportError } from '../wire/errors';
import { fingerprint } from '../wire/copy';
import type { AttemptJournal } from './attempt-journal';

export interface Admission {
  readonly message: ConsumeMessage;
  readonly channel: Cancellation;
  /** A process that has died may have had the message in hand. */
  readonly isRepeated: boolean;
  /** Runs the message, or with a verdict sets it aside. Never rejects. */
  start(verdict?: Error): Promise<unknown>;
}

/** A redelivered message is tried once beside others, then twice alone, before it is set aside. */
const MOST_ATTEMPTS = 3;

/** A suspect that has run this long is waiting for something, and must not hold up other endpoints. */
const LONGEST_TURN_MS = 2000;

/** Suspects of all endpoints take turns, since any of them may end the process. */
let lastTurn: Promise<unknown> = Promise.resolve();

/**
 * Finds a message that kills the process, and spares its neighbours. Redelivered messages are noted in the
 * journal before they run. One that comes back still noted runs alone, and is set aside if that keeps
 * happening. Messages keep their order, and first deliveries cost nothing.
 */
export class CrashGuard {
  private readonly line: Admission[] = [];
  private working?: Promise<void>;

  constructor(
    private readonly journal: AttemptJournal,
    private readonly othersDone: () => Promise<unknown>,
    /** Off for requests, which a suspect that has its turn may be waiting for. */
    private readonly takesTurns: boolean,
  ) {}

  /** While it is, first deliveries must line up too. */
  get busy(): boolean {
    return this.working !== undefined;
  }

  admit(admission: Admission): void {
    this.line.push(admission);
    this.working ??= this.work();
  }

  async allStarted(): Promise<void> {
    await this.working;
  }

  private async work(): Promise<void> {
    // Lets the rest of what the socket has delivered join the batch.
    await Promise.resolve();
    while (this.line.length > 0) {
      const batch = this.line
        .splice(0)
        .filter(({ channel }) => !channel.aborted)
        .map((admission) => ({
          admission,
          id: admission.isRepeated && fingerprint(admission.message),
        }));
      const ids = batch.flatMap(({ id }) => id || []);
      const earlier = ids.length > 0 ? await this.journal.begin(ids, 1) : undefined;
      for (const { admission, id } of batch) {
        if (id && earlier?.get(id)) await this.inTurn(() => this.runAlone(admission, id));
        else void this.run(admission, id);
      }
    }
    this.working = undefined;
  }

  private async inTurn(job: () => Promise<void>): Promise<void> {
    await this.othersDone();
    if (!this.takesTurns) return job();
    const myTurn = lastTurn;
    const done = myTurn.then(job);
    lastTurn = myTurn.then(() => within(LONGEST_TURN_MS, done));
    await done;
  }

  private async runAlone(admission: Admission, id: string): Promise<void> {
    if (admission.channel.aborted) return;
    const attempts = (await this.journal.begin([id], MOST_ATTEMPTS)).get(id) ?? 0;
    const reason = `The process died ${attempts + 1} times while it handled this message`;
    await this.run(
      admission,
      id,
      attempts < MOST_ATTEMPTS ? undefined : new TransportError('CRASH_LOOP', reason),
    );
  }

  private async run(admission: Admission, id: string | false, verdict?: Error): Promise<void> {
    if (!admission.channel.aborted) await admission.start(verdict);
    if (!id) return;
    this.journal.end(id);
    // Otherwise the next batch writes it.
    if (this.line.length === 0) void this.journal.flush();
  }
}
