import { setMaxListeners } from 'node:events';
import { realpath } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HandBackError, ignore, messageOf, pause, within } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { OutboxStatistics } from '../contract/outbox';
import { makeFolder } from '../state-folder/durable-file';
import { type Deliver, forward } from './forward';
import { Lane, type WaitingEntry } from './lane';
import { OutboxFile } from './outbox-file';
import { lockOutbox } from './outbox-lock';
import { MB, OutboxRoom } from './outbox-room';

const LARGEST_COMMIT = 8 * MB;
const RETRY_MS = 250;
/** Entries that have left are removed together, this much later. A crash meanwhile sends them again. */
const REMOVAL_DELAY_MS = 100;
/** An empty outbox gives its file's room back once it has held this much. */
const SHRINK_AFTER = 4 * MB;

const logger = new Logger('Outbox');

/** Keeps sends on the disk until their destination has them. Sends that come together share one commit. */
export class Outbox {
  private readonly lanes = new Map<string, Lane>();
  private readonly forwarding = new Map<Lane, Promise<void>>();
  private readonly closed = new AbortController();
  private deliver?: Deliver;
  private writing?: Promise<void>;
  private removalTimer?: NodeJS.Timeout;
  private isRemovalDue = false;
  private peakBytes = 0;

  private constructor(
    private readonly folder: string,
    private readonly room: OutboxRoom,
    private readonly file: OutboxFile,
    private readonly unlock: () => Promise<void>,
  ) {
    setMaxListeners(0, this.closed.signal);
  }

  /** Throws if another host has this outbox, or if it cannot be read. */
  static async open(folder: string, maxBytes: number): Promise<Outbox> {
    const { open } = await import('lmdb');
    await makeFolder(folder);
    const unlock = await lockOutbox(await realpath(folder), open);
    const outbox = new Outbox(folder, new OutboxRoom(folder, maxBytes), new OutboxFile(folder, open), unlock);
    for (const [first, last] of await outbox.file.lanes())
      outbox.lanes.set(first[0], Lane.between(first, last));
    outbox.peakBytes = outbox.statistics.bytes;
    return outbox;
  }

  get statistics(): OutboxStatistics {
    const lanes = [...this.lanes.values()];
    const filled = lanes.filter(({ count }) => count > 0);
    const now = Date.now();
    return {
      messages: filled.reduce((sum, { count }) => sum + count, 0),
      bytes: filled.reduce((sum, { bytes }) => sum + bytes, 0),
      maxBytes: this.room.maxBytes,
      oldestSeconds: (now - Math.min(now, ...filled.map(({ oldestAt }) => oldestAt))) / 1000,
      problem: lanes.map((lane) => lane.storingProblem ?? lane.forwardingProblem).find(Boolean),
    };
  }

  /** Begins to deliver what the outbox holds, and all that comes later. */
  start(deliver: Deliver): void {
    this.deliver = deliver;
    for (const lane of this.lanes.values()) this.forward(lane);
  }

  /** Resolves when the entry is on the disk. Waits for room until `signal` aborts, and is not stored then. */
  add(laneName: string, value: string, signal?: AbortSignal, isMoved = false): Promise<void> {
    return new Promise((resolve, reject) => {
      this.closed.signal.throwIfAborted();
      let lane = this.lanes.get(laneName);
      if (!lane) this.lanes.set(laneName, (lane = new Lane(laneName)));
      lane.waiting.push({ value, bytes: Buffer.byteLength(value), isMoved, signal, resolve, reject });
      this.write();
    });
  }

  /** Why sends to a lane are held back, if they are. */
  whyHeldBack(laneName: string): string | undefined {
    return this.lanes.get(laneName)?.storingProblem;
  }

  /** @param forwardingMs How long it may go on delivering. What is cut short then is sent again at the next start. */
  async close(forwardingMs: number): Promise<void> {
    await within(forwardingMs, Promise.all(this.forwarding.values()));
    this.closed.abort(new HandBackError('The outbox is closed'));
    clearTimeout(this.removalTimer);
    await Promise.all([this.writing, ...this.forwarding.values()]);
    await this.removeWhatLeft();
    await this.file.close();
    await this.unlock();
    const { messages } = this.statistics;
    if (messages > 0) logger.log(`${messages} message(s) stay in the outbox until the next start`);
  }

  private write(): void {
    this.writing ??= this.writeAll();
  }

  private async writeAll(): Promise<void> {
    const lanes = (): Lane[] => [...this.lanes.values()].filter(({ waiting }) => waiting.length > 0);
    do {
      // Lets the other sends of this turn join the commit.
      await nextTurn();
      if (this.isRemovalDue) await this.removeWhatLeft();
      const waiting = lanes();
      if (waiting.length > 0 && !(await this.commit(waiting))) await pause(RETRY_MS, this.closed.signal);
    } while (this.isRemovalDue || lanes().length > 0);
    this.writing = undefined;
  }

  /** Stores as many waiting entries as there is room for, and tells whether there was any. */
  private async commit(lanes: Lane[]): Promise<boolean> {
    for (const lane of lanes) this.dropAbandoned(lane);
    await this.room.lookAtDisk();
    const held = this.statistics.bytes;
    this.peakBytes = Math.max(this.peakBytes, held);
    const room = this.room.left(held);
    const now = Date.now();
    let left = Math.min(room.bytes, LARGEST_COMMIT);
    const groups = lanes.flatMap((lane) => {
      // An empty lane always takes one entry, so that a blocked destination cannot shut out the others.
      const overflow = lane.waiting.findIndex(
        ({ bytes, isMoved }, position) =>
          !isMoved && (left -= bytes) < 0 && (position > 0 || (lane.count > 0 && bytes > room.bytes)),
      );
      const entries = lane.waiting.slice(0, overflow < 0 ? undefined : overflow);
      if (overflow === 0) this.reportHeldBack(lane, room.limit);
      return entries.length > 0 ? [{ lane, entries, keys: lane.keysFor(entries, now) }] : [];
    });
    if (groups.length === 0) return false;

    try {
      await this.file.append(
        groups.flatMap(({ entries, keys }) => entries.map(({ value }, i) => ({ key: keys[i]!, value }))),
      );
    } catch (error) {
      for (const { lane } of groups)
        this.reportHeldBack(lane, `the outbox in ${this.folder} cannot be written: ${messageOf(error)}`);
      return false;
    }
    for (const { lane, entries, keys } of groups) {
      lane.waiting = lane.waiting.slice(entries.length);
      lane.storedUpTo(keys.at(-1)!);
      this.room.noteWritten(keys.at(-1)![3] - keys[0]![2]);
      if (lane.waiting.length === 0) this.reportHeldBack(lane, undefined);
      for (const { resolve } of entries) resolve();
      this.forward(lane);
    }
    return true;
  }

  private dropAbandoned(lane: Lane): void {
    const abortOf = ({ signal }: WaitingEntry) => [this.closed.signal, signal].find((it) => it?.aborted);
    if (!lane.waiting.some(abortOf)) return;
    for (const entry of lane.waiting) if (abortOf(entry)) entry.reject(abortOf(entry)!.reason);
    lane.waiting = lane.waiting.filter((entry) => !abortOf(entry));
    if (lane.waiting.length === 0) lane.storingProblem = undefined;
  }

  private reportHeldBack(lane: Lane, problem: string | undefined): void {
    if (problem === lane.storingProblem) return;
    lane.storingProblem = problem;
    if (problem) logger.warn(`Sources are held back, since ${problem}`);
    else logger.log('The outbox takes messages again');
  }

  private forward(lane: Lane): void {
    if (!this.deliver || this.forwarding.has(lane) || lane.count === 0 || this.closed.signal.aborted) return;
    const done = forward(lane, this.file, this.deliver, this.closed.signal, () => this.removeSoon());
    this.forwarding.set(
      lane,
      done.then(() => {
        this.forwarding.delete(lane);
        this.forward(lane);
      }),
    );
  }

  private removeSoon(): void {
    this.removalTimer ??= setTimeout(() => {
      this.removalTimer = undefined;
      this.isRemovalDue = !this.closed.signal.aborted;
      this.write();
    }, REMOVAL_DELAY_MS).unref();
  }

  /** What cannot be removed now goes with the next removal, or is sent once more after a restart. */
  private async removeWhatLeft(): Promise<void> {
    this.isRemovalDue = false;
    const lanes = [...this.lanes.values()];
    const isEmpty = lanes.every(({ count }) => count === 0);
    const needsRoom = this.peakBytes > SHRINK_AFTER || lanes.some(({ storingProblem }) => storingProblem);
    if (isEmpty && (needsRoom || this.closed.signal.aborted)) {
      await this.file.clear().catch(ignore);
      this.peakBytes = 0;
      return;
    }
    for (const lane of lanes) {
      const { index } = lane.head;
      if (index > lane.removed)
        await this.file.removeBefore(lane.name, index).then(() => (lane.removed = index), ignore);
    }
  }
}
