import { type Context, createContext, Script } from 'node:vm';
import { DataError, describeJson, messageOf, type Run } from '@dataflow-host/pipeline';
import type { Fragment } from './fragment';
import { translatePattern } from './translate-pattern';

const LONGEST_PATTERN = 4096;
/** A search that cannot take more steps than this needs no watchdog, which costs a thread. */
const HARMLESS_STEPS = 2 ** 21;
const TIMEOUT_MS = 1000;
/** All the slow searches of one run may hold up the host for this long. */
const RUN_ALLOWANCE_MS = 2000;
/** A search is slow once it takes longer than this, and this much again for each 1,000 characters. */
const ORDINARY_MS = 0.5;

const slowMsByRun = new WeakMap<Run, number>();
let watchdog: { script: Script; context: Context } | undefined;

/** A regular expression in .NET's syntax that no text can make hang. */
export class GuardedRegex {
  private readonly regex: RegExp;
  private readonly fragment: Fragment;
  private readonly groups: readonly string[];
  private harmlessLength?: number;

  /**
   * Throws `DataError` if the pattern is malformed.
   * @param origin Finding out what is harmless takes time, so it is not done for patterns in messages.
   */
  constructor(
    readonly pattern: string,
    origin: 'pipeline' | 'message',
  ) {
    try {
      if (pattern.length > LONGEST_PATTERN)
        throw new Error(`it is longer than the limit of ${LONGEST_PATTERN} characters`);
      ({ fragment: this.fragment, groups: this.groups } = translatePattern(pattern));
      this.regex = new RegExp(this.fragment.source, 'v');
    } catch (error) {
      // JavaScript's own message would quote the translation.
      const reason = messageOf(error).split('/v: ').at(-1)!;
      throw new DataError(
        'BAD_PATTERN',
        `Cannot use ${describeJson(pattern)} as a regular expression: ${reason}`,
      );
    }
    if (origin === 'message') this.harmlessLength = -1;
  }

  /** Throws `DataError` if the search takes too long. */
  test(text: string, run: Run): boolean {
    const match = this.search(text, run);
    if (match === undefined) throw this.tooSlow(text, `${TIMEOUT_MS / 1000} s`);
    return match !== null;
  }

  /** The text of a group, or of the whole match for 0. Null without one, and undefined if it took too long. */
  extract(text: string, group: number, run: Run): string | null | undefined {
    const match = this.search(text, run);
    if (!match) return match;
    return group === 0 ? match[0] : (match.groups?.[this.groups[group - 1] ?? ''] ?? null);
  }

  private search(text: string, run: Run): RegExpExecArray | null | undefined {
    this.harmlessLength ??= longestHarmlessText(this.fragment);
    if (text.length <= this.harmlessLength) return this.regex.exec(text);

    run.throwIfStopped();
    const slowMs = slowMsByRun.get(run) ?? 0;
    if (slowMs >= RUN_ALLOWANCE_MS)
      throw this.tooSlow(text, `${RUN_ALLOWANCE_MS / 1000} s for all searches of a run`);
    let match: RegExpExecArray | null | undefined;
    let tookMs = TIMEOUT_MS;
    withTimeout(() => {
      const start = performance.now();
      match = this.regex.exec(text);
      tookMs = performance.now() - start;
    });
    const ordinaryMs = match === undefined ? 0 : ORDINARY_MS * (1 + text.length / 1000);
    slowMsByRun.set(run, Math.max(0, slowMs + tookMs - ordinaryMs));
    return match;
  }

  private tooSlow(text: string, limit: string): DataError {
    return new DataError(
      'PATTERN_TOO_SLOW',
      `The regular expression '${this.pattern}' reached the limit of ${limit} on ${describeJson(text)}`,
    );
  }
}

function longestHarmlessText(fragment: Fragment): number {
  const ways = fragment.ways([]);
  const isAnchored = /^\^[^|]*$/.test(fragment.source);
  const steps = (length: number): number => (isAnchored ? 1 : length) * length * ways(length);
  let longest = -1;
  for (let length = 1; steps(length) <= HARMLESS_STEPS; length = Math.ceil(length * 1.1)) longest = length;
  return longest;
}

/** Only a script's timeout can stop a search that is under way. */
function withTimeout(work: () => void): void {
  watchdog ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = watchdog;
  context.work = work;
  try {
    script.runInContext(context, { timeout: TIMEOUT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  } finally {
    context.work = undefined;
  }
}
