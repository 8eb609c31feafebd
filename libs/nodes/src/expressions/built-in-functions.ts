import { DataError, describeJson } from '@dataflow-host/pipeline';
import type jsonata from 'jsonata';
import { fitsDouble } from '../values';
import { mapLeaves } from './expression-values';
import { KeptNumber, wouldLoseDigits } from './kept-number';
import {
  asText,
  deepIdentity,
  exactly,
  type Reading,
  READINGS,
  roughly,
  type Signature,
  signatureReading,
} from './read-numbers';

type Implementation = (this: unknown, ...args: unknown[]) => unknown;

interface BuiltIn {
  readonly implementation: Implementation;
  readonly signature: Signature;
}

interface Adaptation {
  /** Applies to every argument. */
  readonly read?: Reading;
  readonly replace?: (original: Implementation) => Implementation;
}

const COMPUTING =
  'sum max min average floor ceil round abs sqrt power formatNumber formatBase formatInteger fromMillis substring pad match replace split';

/** The functions that look at numbers. All others only move values around. */
const ADAPTATIONS: Record<string, Adaptation> = {
  ...Object.fromEntries(COMPUTING.split(' ').map((name) => [name, { read: exactly }])),
  boolean: { read: roughly },
  not: { read: roughly },
  type: { read: roughly },
  filter: { read: callbackResults },
  single: { read: callbackResults },
  sift: { read: callbackResults },
  string: { replace: () => asText },
  clone: { replace: () => (value) => mapLeaves(value, (leaf) => leaf) },
  distinct: { replace: () => distinct },
  number: {
    read: exactly,
    replace: (number) => (value) => {
      const result = number(value);
      const isDecimal = typeof value === 'string' && !/^0[xob]/i.test(value);
      if (isDecimal && !fitsDouble(value))
        throw wouldLoseDigits(`Reading ${describeJson(value)} as a number`);
      return result;
    },
  },
  sort: {
    read: callbackResults,
    replace: (sort) => (items, isAfter) => sort(items, isAfter ?? orderOfKeptNumbers(items)),
  },
  eval: {
    replace: () => () => {
      throw new DataError(
        'EXPRESSION_FAILED',
        '$eval is not available, since text from a document is never run',
      );
    },
  },
};

/** What an expression's `$name` must be bound to, so that it can work with a `KeptNumber`. */
export async function adaptedFunctions(compile: typeof jsonata): Promise<[string, unknown][]> {
  const adapted = Object.entries(ADAPTATIONS).map(async ([name, adaptation]): Promise<[string, unknown]> => [
    name,
    adapt((await compile(`$${name}`).evaluate(null)) as BuiltIn, adaptation),
  ]);
  const readings = Object.entries(READINGS).map(([name, read]): [string, unknown] => [
    name,
    (value: unknown) => read(value),
  ]);
  return [...readings, ...(await Promise.all(adapted))];
}

function adapt(builtIn: BuiltIn, { read, replace }: Adaptation): BuiltIn {
  const call = replace?.(builtIn.implementation) ?? builtIn.implementation;
  const implementation: Implementation = function (...args) {
    return call.apply(this, read ? args.map(read) : args);
  };
  // A partial application such as `$round(?, 2)` skips the signature, and takes the parameters from this text.
  implementation.toString = () => builtIn.implementation.toString();
  const signature = read === exactly ? signatureReading(read, builtIn.signature) : builtIn.signature;
  return { ...builtIn, implementation, signature };
}

/** For a callback whose result counts as true or false. */
function callbackResults(argument: unknown): unknown {
  if (typeof argument !== 'function') return argument;
  const callback = argument as Implementation & { arity?: number };
  return Object.assign(async (...args: unknown[]) => roughly(await callback(...args)), {
    arity: callback.arity,
  });
}

function orderOfKeptNumbers(items: unknown): Implementation | undefined {
  const areNumbers =
    Array.isArray(items) && items.every((item) => item instanceof KeptNumber || typeof item === 'number');
  return areNumbers ? (a, b) => (exactly(a) as number) > (exactly(b) as number) : undefined;
}

/** JSONata's own compares every pair, in one piece of work that no time limit could stop. */
function distinct(items: unknown): unknown {
  if (!Array.isArray(items)) return items;
  const seen = new Set<string>();
  const kept = items.filter((item) => seen.size < seen.add(JSON.stringify(deepIdentity(item))).size);
  return Object.assign(kept, { sequence: (items as { sequence?: boolean }).sequence });
}
