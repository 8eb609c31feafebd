import { describeJson, JsonNumber, stringifyJson } from '@dataflow-host/pipeline';
import type { ExprNode } from 'jsonata';
import { displayText, fitsDouble, isInExactRange, normalizedDecimal } from '../values';
import { ExpressionValues, isFunction, mapLeaves } from './expression-values';
import { KeptNumber, wouldLoseDigits } from './kept-number';

export type Reading = (value: unknown) => unknown;

/** Reads a number, or those in an array. Anything else stays the same object. */
function numbersBy(read: (number: JsonNumber) => unknown): Reading {
  const reading: Reading = (value) => {
    if (value instanceof KeptNumber) return read(value.json);
    if (!Array.isArray(value)) return value;
    const items = (value as unknown[]).map(reading);
    return items.every((item, index) => item === value[index]) ? (value as unknown) : items;
  };
  return reading;
}

/** To compute with. */
export const exactly = numbersBy((number) => {
  if (fitsDouble(number.text)) return number.value;
  throw wouldLoseDigits(`Computing with ${describeJson(number)}`);
});

/** To tell its type, or whether it is 0. */
export const roughly = numbersBy(({ value }) => (isInExactRange(value) ? value : Number.MAX_SAFE_INTEGER));

/** To test for equality. A long number becomes a text that no document holds. */
const identity = numbersBy(({ text, value }) =>
  fitsDouble(text) ? value : `\0\uffff${normalizedDecimal(text)}`,
);

export const deepIdentity: Reading = (value) => mapLeaves(value, identity, true);

/** As JSONata's `$string`, where a number from the document keeps its text. */
export function asText(value: unknown, isIndented: unknown = false): unknown {
  if (value === undefined || typeof value === 'string') return value;
  if (isFunction(value)) return '';
  const rounded = mapLeaves(value, (leaf) =>
    typeof leaf === 'number' && !Number.isInteger(leaf) ? Number(leaf.toPrecision(15)) : leaf,
  );
  const json = new ExpressionValues().toJson(rounded);
  return isIndented && typeof json === 'object' && json ? displayText(json) : stringifyJson(json);
}

/** The functions that `readNumbersIn` calls, under names that no expression can spell. */
export const READINGS = {
  ' exactly': exactly,
  ' roughly': roughly,
  ' identity': identity,
  ' deepIdentity': deepIdentity,
  ' asText': asText,
};
type ReadingName = keyof typeof READINGS;

/** Other operators compute or order. */
const READING_BY_OPERATOR: Partial<Record<string, ReadingName>> = {
  '=': ' deepIdentity',
  '!=': ' deepIdentity',
  in: ' identity',
  '&': ' asText',
  and: ' roughly',
  or: ' roughly',
};

/** The parts of JSONata's syntax tree that matter here. */
interface Syntax extends Record<string, unknown> {
  type?: string;
  value?: unknown;
  position?: number;
  terms?: Syntax[];
  parts?: (string | Syntax)[];
  signature?: Signature;
}

export interface Signature {
  readonly definition: string;
  readonly validate: (args: unknown[], context: unknown) => unknown[];
}

export function signatureReading(read: Reading, { definition, validate }: Signature): Signature {
  return {
    definition,
    validate: (args, context) =>
      validate(args.map(read), context instanceof KeptNumber ? read(context) : context),
  };
}

/** Changes an expression's syntax tree so that each operator reads a `KeptNumber` in the way that it needs. */
export function readNumbersIn(tree: ExprNode, source: string): void {
  // `a ?: b` and `a ?? b` share parts between their branches.
  const nodes = new Set([tree as unknown as Syntax]);
  for (const node of nodes)
    for (const child of Object.values(node))
      if (typeof child === 'object' && child) nodes.add(child as Syntax);

  for (const node of nodes) if (node.type === 'number') keepLongLiteral(node, source);
  for (const node of nodes) {
    if (node.type === 'binary') {
      const reading = READING_BY_OPERATOR[node.value as string] ?? ' exactly';
      insert(reading, node, 'lhs');
      insert(reading, node, 'rhs');
    } else if (node.type === 'unary' && node.value === '-') insert(' exactly', node, 'expression');
    else if (node.type === 'condition') insert(' roughly', node, 'condition');
    else if (node.type === 'filter') insert(' roughly', node, 'expr');
    else if (node.type === 'sort') node.terms!.forEach((term) => insert(' exactly', term, 'expression'));
    else if (node.type === 'template') {
      for (const part of node.parts!) if (typeof part !== 'string') insert(' asText', part, 'expression');
    } else if (node.type === 'lambda' && node.signature?.definition.includes('n'))
      node.signature = signatureReading(exactly, node.signature);
  }
}

function insert(reading: ReadingName, parent: Syntax, key: string): void {
  const operand = parent[key] as Syntax;
  if (operand.type === 'binary' || operand.type === 'string' || operand.type === 'number') return;
  const procedure = { type: 'variable', value: reading };
  parent[key] = {
    type: 'function',
    procedure,
    arguments: [operand],
    position: operand.position ?? parent.position,
  };
}

/** The parser has made a double of it, but tells where its text ends. */
function keepLongLiteral(node: Syntax, source: string): void {
  const digits = /(?<!\d)\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i.exec(source.slice(0, node.position))?.[0];
  if (!digits || fitsDouble(digits)) return;
  node.type = 'value';
  node.value = KeptNumber.unlessPlain(new JsonNumber((node.value as number) < 0 ? `-${digits}` : digits));
}
