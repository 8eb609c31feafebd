import { messageOf } from '@dataflow-host/common';
import { DataError, type Json, type Run } from '@dataflow-host/pipeline';
import type jsonata from 'jsonata';
import { WatchedRegExp } from '../values';
import { adaptedFunctions } from './built-in-functions';
import { ExpressionValues } from './expression-values';
import { Limits } from './limits';
import { readNumbersIn } from './read-numbers';

const LIMITS = ' limits';

let functions: Promise<[string, unknown][]> | undefined;

/** A JSONata expression that works on documents. */
export class Expression {
  private readonly compiled: jsonata.Expression;
  private readonly ready: Promise<void>;

  /** Throws JSONata's own error, which has a `position`, if the text is malformed. */
  constructor(private readonly text: string) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used, yet nodes compile synchronously
    const compile = require('jsonata') as typeof jsonata;
    this.compiled = compile(text, { RegexEngine: WatchedRegExp as RegExpConstructor });
    readNumbersIn(this.compiled.ast(), text);

    const hook = (name: string, call: (limits: Limits, result: unknown) => unknown): void =>
      this.compiled.assign(
        Symbol.for(name) as never,
        (_: unknown, __: unknown, scope: jsonata.Environment, result: unknown) =>
          call(scope.lookup(LIMITS) as Limits, result),
      );
    hook('jsonata.__evaluate_entry', (limits) => limits.enter());
    hook('jsonata.__evaluate_exit', (limits, result) => limits.leave(result));
    functions ??= adaptedFunctions(compile);
    this.ready = functions.then((all) => all.forEach(([name, value]) => this.compiled.assign(name, value)));
  }

  /** An expression that finds nothing gives null. */
  async evaluate(input: Json | undefined, run: Run, timeoutMs: number): Promise<Json> {
    await this.ready;
    const values = new ExpressionValues();
    const value = input === undefined ? undefined : values.fromJson(input);
    const limits = new Limits(run, timeoutMs, values.count);
    try {
      return values.toJson(await this.compiled.evaluate(value, { [LIMITS]: limits }));
    } catch (error) {
      run.throwIfStopped();
      const code = error instanceof DataError ? error.code : 'EXPRESSION_FAILED';
      throw new DataError(code, reasonOf(error) + this.placeOf(error));
    } finally {
      limits.end();
    }
  }

  private placeOf(error: unknown): string {
    const offset = offsetOf(error);
    if (offset === undefined) return '';
    const lines = this.text.slice(0, offset).split('\n');
    return ` (line ${lines.length}, column ${lines.at(-1)!.length + 1} of the expression)`;
  }
}

/** JSONata throws plain objects. */
export function reasonOf(error: unknown): string {
  return (error as Partial<jsonata.JsonataError>).message ?? messageOf(error);
}

/** Of the last character of what failed. */
export function offsetOf(error: unknown): number | undefined {
  const { position } = error as Partial<jsonata.JsonataError>;
  return position === undefined ? undefined : Math.max(position - 1, 0);
}
