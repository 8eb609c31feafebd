import type { Key } from './outbox-file';

/** A send that is not on the disk yet. */
export interface WaitingEntry {
  readonly value: string;
  readonly bytes: number;
  /** It comes from another lane, so it needs no room of its own. */
  readonly isMoved: boolean;
  readonly signal?: AbortSignal;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** The entries for one destination, which leave in the order in which they came. */
export class Lane {
  waiting: WaitingEntry[] = [];
  /** Why its entries do not leave, or do not get onto the disk. */
  forwardingProblem?: string;
  storingProblem?: string;
  /** When the oldest entry that has not left was stored. */
  oldestAt = 0;

  /** Entries before `head` have left, and those from `tail` on are not stored. Each is an index and a byte count. */
  head = { index: 0, bytes: 0 };
  tail = { index: 0, bytes: 0 };
  /** Entries before this index are gone from the disk. */
  removed = 0;

  constructor(readonly name: string) {}

  static between([name, index, start, , storedAt]: Key, last: Key): Lane {
    const lane = new Lane(name);
    lane.head = { index, bytes: start };
    lane.tail = positionAfter(last);
    lane.removed = index;
    lane.oldestAt = storedAt;
    return lane;
  }

  get count(): number {
    return this.tail.index - this.head.index;
  }

  get bytes(): number {
    return this.tail.bytes - this.head.bytes;
  }

  /** The keys for entries that are to be stored next. */
  keysFor(entries: readonly WaitingEntry[], now: number): Key[] {
    let { index, bytes } = this.tail;
    return entries.map((entry) => [this.name, index++, bytes, (bytes += entry.bytes), now]);
  }

  storedUpTo(last: Key): void {
    if (this.count === 0) this.oldestAt = last[4];
    this.tail = positionAfter(last);
  }

  leftUpTo(last: Key, next: Key | undefined): void {
    this.head = positionAfter(last);
    this.oldestAt = (next ?? last)[4];
  }
}

function positionAfter([, index, , end]: Key): Lane['head'] {
  return { index: index + 1, bytes: end };
}
