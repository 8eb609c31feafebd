import { JsonNumber } from '../document/json-number';

/** A node of the syntax tree that `jsonpath-plus` evaluates. */
export type Expression = Record<string, unknown>;

type Comparison = (left: unknown, right: unknown) => boolean;
type Ordered = number | bigint | string;

const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';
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

/** A bigint where a double would take two 64-bit ids for the same. */
export function exactNumber({ text, value }: JsonNumber): number | bigint {
  return !Number.isSafeInteger(value) && /^-?\d{1,20}$/.test(text) ? BigInt(text) : value;
}

/** Replaces JavaScript's comparisons, for which 1 equals '1', and null, '' and [] are less than 1. */
export function compareExactly(node: Expression): void {
  for (const child of Object.values(node))
    if (typeof child === 'object' && child !== null) compareExactly(child as Expression);
  if (typeof node.value === 'number') node.value = exactNumber(new JsonNumber(node.raw as string));
  const comparison = COMPARISONS.get(node.operator);
  if (!comparison) return;
  const callee = { type: 'Literal', value: comparison };
  Object.assign(node, { type: 'CallExpression', callee, arguments: [node.left, node.right] });
}
