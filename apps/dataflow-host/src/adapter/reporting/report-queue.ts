import type { HubCall } from '@dataflow-host/octomesh';

const MOST_CHARACTERS = 32 * 2 ** 20;
/** Ordinary reports stop at this, which keeps the rest free for failures and for runs that someone waits to see. */
const MOST_FOR_ORDINARY = 2 ** 20;
/** For the debug points of runs that nobody started by hand. */
const MOST_FOR_UNASKED_POINTS = 4 * 2 ** 20;
const BATCH = { calls: 100, characters: 2 ** 20 };

interface Entry {
  readonly call: HubCall;
  readonly characters: number;
}

const accountOf = ([method]: HubCall) => (method === 'SendDebugDataAsync' ? 'points' : 'history');

/** The calls that wait for the controller, which may be away for long. */
export class ReportQueue {
  private readonly entries: Entry[] = [];
  /** Counted apart, so that debugging one pipeline keeps no run of another out of the history. */
  private readonly characters = { history: 0, points: 0 };

  /** @param onAdded Called after each addition. */
  constructor(private readonly onAdded: () => void) {}

  get calls(): HubCall[] {
    return this.entries.map(({ call }) => call);
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  /** To be asked before `add`, except for the end of a run whose start was added. */
  hasRoom(isOrdinary = false): boolean {
    return this.characters.history < (isOrdinary ? MOST_FOR_ORDINARY : MOST_CHARACTERS);
  }

  hasRoomForPoints(isManual: boolean): boolean {
    return this.characters.points < (isManual ? MOST_CHARACTERS : MOST_FOR_UNASKED_POINTS);
  }

  add(call: HubCall, place: 'first' | 'last' = 'last'): void {
    const entry = { call, characters: JSON.stringify(call).length };
    this.entries[place === 'first' ? 'unshift' : 'push'](entry);
    this.characters[accountOf(call)] += entry.characters;
    this.onAdded();
  }

  /** Offers the next calls to `deliver`, which says how many of them are dealt with. False if some are not. */
  async deliverNext(deliver: (calls: HubCall[]) => Promise<number>): Promise<boolean> {
    let size = 0;
    const batch = this.entries
      .slice(0, BATCH.calls)
      .filter(({ characters }, index) => (size += characters) <= BATCH.characters || index === 0);
    const done = await deliver(batch.map(({ call }) => call));
    for (const entry of this.entries.splice(this.entries.indexOf(batch[0]!), done))
      this.characters[accountOf(entry.call)] -= entry.characters;
    return done === batch.length;
  }
}
