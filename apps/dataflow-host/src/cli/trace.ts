import {
  isContainer,
  type Json,
  JsonArray,
  JsonObject,
  messageOf,
  type NodeVisit,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { printable } from './output';

const LONGEST_VALUE = 120;
const MOST_CHANGES = 20;

export interface Change {
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
}

/** Where two documents differ. Parts that they share are skipped without a look. */
export function* changesBetween(
  before: Json | undefined,
  after: Json | undefined,
  path = '$',
): Generator<Change> {
  if (before === after) return;
  if (before instanceof JsonObject && after instanceof JsonObject) {
    for (const key of new Set([...before.keys, ...after.keys])) {
      yield* changesBetween(
        before.get(key),
        after.get(key),
        /^[\p{L}\p{N}_-]+$/u.test(key) ? `${path}.${key}` : `${path}['${key}']`,
      );
    }
  } else if (before instanceof JsonArray && after instanceof JsonArray) {
    for (let i = 0; i < Math.max(before.items.length, after.items.length); i++) {
      yield* changesBetween(before.items[i], after.items[i], `${path}[${i}]`);
    }
  } else if (
    before === undefined ||
    after === undefined ||
    isContainer(before) ||
    stringifyJson(before) !== stringifyJson(after)
  ) {
    yield { path, before, after };
  }
}

export function abbreviate(value: Json): string {
  const text = stringifyJson(value);
  return printable(text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
}

/** What one node changed, indented by its depth. */
export function describeVisit({ node, before, after, error }: NodeVisit): string {
  const lines: string[] = [];
  for (const change of changesBetween(before, after)) {
    if (lines.length === MOST_CHANGES) {
      lines.push('… and more');
      break;
    }
    const path = printable(change.path);
    if (change.before === undefined) lines.push(`+ ${path} = ${abbreviate(change.after!)}`);
    else if (change.after === undefined) lines.push(`- ${path}`);
    else lines.push(`~ ${path}: ${abbreviate(change.before)} → ${abbreviate(change.after)}`);
  }
  if (error) lines.push(`failed: ${printable(messageOf(error))}`);
  const indent = '  '.repeat(node.id.split('.').length - 1);
  const head = `${indent}${node.id} ${printable(node.label)}, line ${node.place.line}${lines.length ? '' : ': no change'}`;
  return [head, ...lines.map((line) => `${indent}    ${line}`)].join('\n');
}
