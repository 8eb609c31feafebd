import { type Context, createContext, Script } from 'node:vm';
import { codeOf, messageOf } from '@dataflow-host/common';
import { DataError, describeJson, type Run } from '@dataflow-host/pipeline';
import type { Fragment } from './fragment';
import { translatePattern } from './translate-pattern';

const LONGEST_PATTERN = 4096;
/** A search that cannot take more steps than this needs no watchdog, which costs a thread. */
const HARMLESS_STEPS = 2 ** 21;
const TIMEOUT_MS = 1000;
/** All the slow searches of one run may hold up the host for this long. */
const RUN_ALLOWANCE_MS = 2000;
/** A search is slow by what it takes beyond the sum of these. */
const ORDINARY_MS = 0.02;
const ORDINARY_MS_PER_CHARACTER = 0.001;
/** A pattern from a message may be new each time, and V8 compiles it during its first search. */
const COMPILE_MS = 5;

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
    private readonly origin: 'pipeline' | 'message',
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
    return this.search(text, run) !== null;
  }

  /** The text of a group, or of the whole match for 0. Null without one. Throws as `test` does. */
  extract(text: string, group: number, run: Run): string | null {
    const match = this.search(text, run);
    if (!match) return match;
    return group === 0 ? match[0] : (match.groups?.[this.groups[group - 1] ?? ''] ?? null);
  }

  private search(text: string, run: Run): RegExpExecArray | null {
    const slowMs = slowMsByRun.get(run) ?? 0;
    if (slowMs >= RUN_ALLOWANCE_MS)
      throw tooSlow(this.pattern, text, `${RUN_ALLOWANCE_MS / 1000} s for all searches of a run`);
    this.harmlessLength ??= longestHarmlessText(this.fragment);
    const isHarmless = text.length <= this.harmlessLength;
    if (!isHarmless) run.throwIfStopped();

    const search = isHarmless
      ? timedSearch(this.regex, text)
      : withTimeout(() => timedSearch(this.regex, text));
    const compileMs = this.origin === 'message' ? COMPILE_MS : 0;
    const excessMs = search ? Math.min(search.excessMs - compileMs, TIMEOUT_MS) : TIMEOUT_MS;
    // Quick searches pay the excess back, so that the pauses of a busy machine do not add up.
    if (slowMs > 0 || excessMs > 0) slowMsByRun.set(run, Math.max(0, slowMs + excessMs));
    if (!search) throw tooSlow(this.pattern, text, `${TIMEOUT_MS / 1000} s`);
    return search.match;
  }
}

/** For libraries that search with JavaScript's own syntax: a search that takes too long throws `DataError`. */
export class WatchedRegExp extends RegExp {
  override exec(text: string): RegExpExecArray | null {
    if (text.length <= harmlessLengthOf(this)) return super.exec(text);
    const match = withTimeout(() => super.exec(text));
    if (match === undefined) throw tooSlow(this.source, text, `${TIMEOUT_MS / 1000} s`);
    return match;
  }
}

/** By pattern. These stand in pipelines, so their number is bounded. */
const harmlessLengths = new Map<string, number>();

/** The two syntaxes agree on what repeats and what branches. A pattern that .NET's lacks is always watched. */
function harmlessLengthOf({ source, ignoreCase, multiline }: RegExp): number {
  const pattern = `${ignoreCase ? '(?i)' : ''}${multiline ? '(?m)' : ''}${source}`;
  if (!harmlessLengths.has(pattern)) {
    try {
      harmlessLengths.set(pattern, longestHarmlessText(translatePattern(pattern).fragment));
    } catch {
      harmlessLengths.set(pattern, -1);
    }
  }
  return harmlessLengths.get(pattern)!;
}

function tooSlow(pattern: string, text: string, limit: string): DataError {
  return new DataError(
    'PATTERN_TOO_SLOW',
    `The regular expression '${pattern}' reached the limit of ${limit} on ${describeJson(text)}`,
  );
}

function timedSearch(regex: RegExp, text: string): { match: RegExpExecArray | null; excessMs: number } {
  const start = performance.now();
  const match = regex.exec(text);
  return {
    match,
    excessMs: performance.now() - start - ORDINARY_MS - text.length * ORDINARY_MS_PER_CHARACTER,
  };
}

function longestHarmlessText(fragment: Fragment): number {
  const ways = fragment.ways([]);
  const isAnchored = /^\^[^|]*$/.test(fragment.source);
  const steps = (length: number): number => (isAnchored ? 1 : length) * length * ways(length);
  let longest = -1;
  for (let length = 1; steps(length) <= HARMLESS_STEPS; length = Math.ceil(length * 1.1)) longest = length;
  return longest;
}

/** Only a script's timeout can stop a search that is under way. Gives undefined if it did. */
function withTimeout<T>(work: () => T): T | undefined {
  watchdog ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = watchdog;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: TIMEOUT_MS }) as T;
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  } finally {
    context.work = undefined;
  }
}
