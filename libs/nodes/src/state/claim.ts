import { randomUUID } from 'node:crypto';
import { HandBackError, ignore, pause } from '@dataflow-host/common';
import { EffectWatcher, type Run } from '@dataflow-host/pipeline';
import type { KeySpace } from './key-space';
import { DAY_MS } from './key-spaces';
import type { Change, Kept } from './key-store';

const HEARTBEAT_MS = 2000;
/** A claim that stays the same for this long has lost its host. No two clocks are compared. */
const SILENCE_MS = 8000;
const LONGEST_POLL_MS = 500;
/** A key that is not done is kept at least this long, for a person to look into it. */
const KEEP_UNFINISHED_MS = 30 * DAY_MS;

/** What the store says of a key. */
type State =
  /** A run is in the nodes. */
  | 'running'
  /** A run is in the nodes, but has done nothing so far and waits for its destination. */
  | 'waiting'
  /** The run was stopped after it may have acted. */
  | 'interrupted'
  /** As `interrupted`, and a run has failed to say so. */
  | 'unknown'
  | 'done';

export interface ClaimRules {
  readonly keepMs: number;
  readonly runsUnknownAgain: boolean;
}

/** One run's hold on a key of `Once@1`. */
export class Claim extends EffectWatcher {
  /** The versions that the key may have if the claim is still ours: the last write that was confirmed, and all since. */
  private written: string[] = [];
  private lastWrite: Promise<unknown> = Promise.resolve();
  private state: State = 'running';
  private actionsUnderWay = 0;
  private resuming?: Promise<void>;
  private heartbeat?: NodeJS.Timeout;

  /** @param outer The claim of a `Once@1` around this one, or the watcher of the whole run. */
  constructor(
    private readonly keys: KeySpace,
    readonly key: string,
    private readonly run: Run,
    private readonly rules: ClaimRules,
    private readonly outer?: EffectWatcher,
  ) {
    super(!rules.runsUnknownAgain || outer?.forbidsRepeats);
  }

  /** Waits while another run holds the key. */
  async take(): Promise<'taken' | 'done' | 'unknown'> {
    const { run, rules } = this;
    for (let found: Kept | undefined; ;) {
      this.written = found ? [found.version] : [];
      const state = found && stateOf(found);
      if (state === 'done') return 'done';
      const isDecided = rules.runsUnknownAgain || (state === 'unknown' && run.outside.isReplay);
      if (!state || state === 'waiting' || isDecided) {
        if (await this.write('running')) break;
      } else if (state === 'unknown' || (await this.write('unknown'))) return 'unknown';
      found = await this.whenLeft().finally(run.beginWait('outage'));
    }
    this.beat();
    return 'taken';
  }

  override async watch<T>(action: () => T | Promise<T>, isIdempotent = false): Promise<T> {
    this.actionsUnderWay++;
    try {
      if (this.state === 'waiting') this.resuming = this.resume();
      if (this.resuming) await this.resuming;
      this.run.throwIfStopped();
      const act = (): Promise<T> => super.watch(action, isIdempotent);
      return await (this.outer ? this.outer.watch(act, isIdempotent) : act());
    } finally {
      this.actionsUnderWay--;
    }
  }

  override noteWaiting(): void {
    this.outer?.noteWaiting();
    if (this.hasActed || this.actionsUnderWay > 0 || this.state === 'waiting') return;
    this.state = 'waiting';
    this.write('waiting', true).catch(ignore);
  }

  /** `free` lets the next run with this key begin anew. */
  async end(outcome: 'done' | 'interrupted' | 'unknown' | 'free'): Promise<void> {
    clearTimeout(this.heartbeat);
    this.heartbeat = undefined;
    await this.lastWrite;
    const { keys, run, rules } = this;
    const change =
      outcome === 'done'
        ? // The work is done, whoever has given up on it meanwhile.
          { ...this.changeTo('done', rules.keepMs), over: undefined }
        : this.changeTo(
            outcome === 'free' ? 'running' : outcome,
            outcome === 'free' ? -DAY_MS : this.unfinishedMs,
          );
    // A run that has been stopped still gets this one attempt.
    await keys.tryWrite(run, change).catch(() => keys.write(run, change));
  }

  private get unfinishedMs(): number {
    return Math.max(this.rules.keepMs, KEEP_UNFINISHED_MS);
  }

  private async resume(): Promise<void> {
    this.state = 'running';
    if (!(await this.write('running'))) throw new HandBackError('Another run has taken over the key');
  }

  /** What the key holds once no living run has it. */
  private async whenLeft(): Promise<Kept | undefined> {
    let last: string | undefined;
    let silentMs = 0;
    for (let pollMs = 10; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
      const [found] = await this.keys.read(this.run, [this.key]);
      const state = found && stateOf(found);
      // Only the pauses count, so that an outage of the store is not taken for silence.
      if (found?.version !== last) silentMs = 0;
      if ((state !== 'running' && state !== 'waiting') || silentMs >= SILENCE_MS) return found;
      last = found?.version;
      await pause(pollMs, this.run.signal);
      if (this.run.signal.aborted) throw new HandBackError('Another run is still at work on the key');
      silentMs += pollMs;
    }
  }

  private beat(): void {
    this.heartbeat = setTimeout(() => {
      void this.write(this.state, true)
        .catch(ignore)
        .then(() => this.heartbeat && this.beat());
    }, HEARTBEAT_MS).unref();
  }

  /** Writes take turns. False if the key is another run's. */
  private write(state: State, isOneAttempt = false): Promise<boolean> {
    const { keys, run } = this;
    const writing = this.lastWrite.then(async () => {
      const change = this.changeTo(state, this.unfinishedMs);
      this.written.push(change.version);
      const isOurs = await (isOneAttempt ? keys.tryWrite(run, change) : keys.write(run, change));
      if (isOurs) this.written = [change.version];
      return isOurs;
    });
    this.lastWrite = writing.catch(ignore);
    return writing;
  }

  private changeTo(state: State, keepMs: number): Change {
    return { key: this.key, value: `"${state}"`, version: randomUUID(), keepMs, over: [...this.written] };
  }
}

function stateOf({ value }: Kept): State {
  return JSON.parse(value) as State;
}
