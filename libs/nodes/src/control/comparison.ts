import { doubleText, type Run } from '@dataflow-host/pipeline';
import { compileDatePattern, DateTime, displayText, GuardedRegex, type Integer, toLower } from '../values';

export const COMPARABLE_TYPES = ['String', 'Boolean', 'Int', 'Int64', 'Double', 'DateTime', 'Enum'] as const;
export type ComparableType = (typeof COMPARABLE_TYPES)[number];

export const OPERATORS = [
  'Equal',
  'NotEqual',
  'Contains',
  'LessThan',
  'LessEqualsThan',
  'GreaterThan',
  'GreaterEqualsThan',
  'StartsWith',
  'EndsWith',
  'RegexMatch',
] as const;
export type Operator = (typeof OPERATORS)[number];

export type Comparable = string | boolean | Integer | DateTime;

/** A side that is null or missing is undefined. */
export type Comparison = (left: Comparable | undefined, right: Comparable | undefined, run: Run) => boolean;

/** @param literal The right side, if it is known at load. A malformed pattern then throws. */
export function compileComparison(
  operator: Operator,
  type: ComparableType,
  literal?: Comparable,
): Comparison {
  const textOfSide = type === 'Double' ? (side: Comparable) => doubleText(side as number) : sideText;
  const byText =
    (holds: (left: string, right: string, run: Run) => boolean): Comparison =>
    (left, right, run) =>
      left !== undefined && right !== undefined && holds(textOfSide(left), textOfSide(right), run);

  switch (operator) {
    case 'Equal':
      return areEqual;
    case 'NotEqual':
      return (left, right) => !areEqual(left, right);
    case 'LessThan':
      return byOrder((order) => order < 0);
    case 'LessEqualsThan':
      return byOrder((order) => order <= 0);
    case 'GreaterThan':
      return byOrder((order) => order > 0);
    case 'GreaterEqualsThan':
      return byOrder((order) => order >= 0);
    case 'Contains':
      return byText((left, right) => toLower(left).includes(toLower(right)));
    case 'StartsWith':
      return byText((left, right) => toLower(left).startsWith(toLower(right)));
    case 'EndsWith':
      return byText((left, right) => toLower(left).endsWith(toLower(right)));
    case 'RegexMatch':
      return byText(patternMatcher(literal === undefined ? undefined : textOfSide(literal)));
  }
}

function areEqual(left: Comparable | undefined, right: Comparable | undefined): boolean {
  if (left instanceof DateTime && right instanceof DateTime) return left.compare(right) === 0;
  return left === right || Object.is(left, right);
}

function byOrder(holds: (order: number) => boolean): Comparison {
  return (left, right) => hasOrder(left) && hasOrder(right) && holds(orderOf(left, right));
}

/** What is missing, or the result of 0 / 0, is neither less nor greater than anything. */
function hasOrder(side: Comparable | undefined): side is Comparable {
  return side !== undefined && !Number.isNaN(side);
}

function orderOf(left: Comparable, right: Comparable): number {
  // English has no rules of its own, so it gives Unicode's root collation on any host.
  if (typeof left === 'string') return left.localeCompare(right as string, 'en');
  if (left instanceof DateTime) return left.compare(right as DateTime);
  if (areEqual(left, right)) return 0;
  return left < right ? -1 : 1;
}

const dateText = compileDatePattern('G');

function sideText(side: Comparable): string {
  if (side instanceof DateTime) return dateText(side);
  return typeof side === 'boolean' ? displayText(side) : `${side}`;
}

function patternMatcher(literal?: string): (text: string, pattern: string, run: Run) => boolean {
  let last = literal === undefined ? undefined : new GuardedRegex(literal, 'pipeline');
  return (text, pattern, run) => {
    if (last?.pattern !== pattern) last = new GuardedRegex(pattern, 'message');
    return last.test(text, run);
  };
}
