import { JsonNumber } from '../document/json-number';

/** A node of the syntax tree that `jsonpath-plus` evaluates. */
export type Expression = Record<string, unknown>;

type Comparison = (left: unknown, right: unknown) => boolean;
type Ordered = number | bigint | string;

const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';
const isWhole = (value: unknown) => typeof value === 'bigint' || Number.isInteger(value);
/** CSV cells are text, so text that holds a number is ordered against numbers. */
const holdsNumber = (value: unknown) => isNumber(value) || (typeof value === 'string' && value.trim() !== '');

const equal: Comparison = (a, b) => (isNumber(a) && isNumber(b) ? a <= b && a >= b : a === b);
const unequal: Comparison = (a, b) => !equal(a, b);
const ordering =
  (holds: (left: Ordered, right: Ordered) => boolean): Comparison =>
  (a, b) =>
    ((typeof a === 'string' && typeof b === 'string') || (holdsNumber(a) && holdsNumber(b))) &&
    holds(a as Ordered, b as Ordered);

const COMPARISONS = new Map<unknown, Comparison>([
  ['==', equal],
  ['===', equal],
  ['!=', unequal],
  ['!==', unequal],
  ['<', ordering((a, b) => a < b)],
  ['<=', ordering((a, b) => a <= b)],
  ['>', ordering((a, b) => a > b)],
  ['>=', ordering((a, b) => a >= b)],
]);

/** Gives NaN unless both sides hold numbers. That equals nothing, and is neither less nor greater. */
const arithmetic =
  (compute: (left: number, right: number) => number, isExact = true) =>
  (a: unknown, b: unknown): unknown => {
    if (!holdsNumber(a) || !holdsNumber(b)) return NaN;
    const needsBigint = isExact && (typeof a === 'bigint' || typeof b === 'bigint');
    const convert = needsBigint && isWhole(a) && isWhole(b) ? BigInt : Number;
    // The operators work on two bigints as they do on two numbers.
    return compute(convert(a as number) as number, convert(b as number) as number);
  };
const sum = arithmetic((a, b) => a + b);

const BINARY_OPERATORS = new Map<unknown, (left: unknown, right: unknown) => unknown>([
  ...COMPARISONS,
  ['+', (a, b) => (typeof a === 'string' && typeof b === 'string' ? a + b : sum(a, b))],
  ['-', arithmetic((a, b) => a - b)],
  ['*', arithmetic((a, b) => a * b)],
  ['/', arithmetic((a, b) => a / b, false)],
  ['%', arithmetic((a, b) => a % b)],
  ['&', arithmetic((a, b) => a & b)],
  ['|', arithmetic((a, b) => a | b)],
  ['^', arithmetic((a, b) => a ^ b)],
  ['<<', arithmetic((a, b) => a << b)],
  ['>>', arithmetic((a, b) => a >> b)],
  ['>>>', arithmetic((a, b) => a >>> b, false)],
]);

/** Each as a binary operator with a fixed left side. */
const UNARY_OPERATORS = new Map<unknown, [number, string]>([
  ['-', [0, '-']],
  ['+', [0, '+']],
  ['~', [-1, '^']],
]);

/** A bigint where a double would take two 64-bit ids for the same. */
export function exactNumber({ text, value }: JsonNumber): number | bigint {
  return !Number.isSafeInteger(value) && /^-?\d{1,20}$/.test(text) ? BigInt(text) : value;
}

/** Replaces JavaScript's operators, for which 1 equals '1', and null, '' and [] count as 0. */
export function replaceOperators(node: Expression): void {
  for (const child of Object.values(node))
    if (typeof child === 'object' && child !== null) replaceOperators(child as Expression);
  if (typeof node.value === 'number') node.value = exactNumber(new JsonNumber(node.raw as string));
  if (node.type === 'UnaryExpression' && UNARY_OPERATORS.has(node.operator)) {
    const [value, operator] = UNARY_OPERATORS.get(node.operator)!;
    Object.assign(node, { operator, left: { type: 'Literal', value }, right: node.argument });
  }
  const operation = BINARY_OPERATORS.get(node.operator);
  if (!operation) return;
  const callee = { type: 'Literal', value: operation };
  Object.assign(node, { type: 'CallExpression', callee, arguments: [node.left, node.right] });
}
