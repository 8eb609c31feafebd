import {
  ensureRoomToExpand,
  isContainer,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
} from '@dataflow-host/pipeline';

const ESCAPED_IN_OUTPUT = /["\\\p{Cc}\p{Cn}\p{Co}\p{Cs}\u{FEFF}\u{10000}-\u{10FFFF}]|(?! )\p{Z}/gu;
const ESCAPED_IN_KEYS = /[^ -~]|["\\<>&'+`]/g;
/** The pieces, their joined text, and any indentation. */
const BYTES_PER_CHARACTER = 4;
const SHORT_ESCAPES: Partial<Record<string, string>> = {
  '\\': '\\\\',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
};

/** Compact JSON with exactly the escapes that OctoMesh writes, for text that is hashed, cut or compared. */
export function dotnetJson(value: Json): string {
  return textOf(value, quoteForOutput, '');
}

/** Text itself, a number's text, `True` or `False`, or indented JSON. Null and missing are empty. */
export function displayText(value: Json | undefined): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === undefined || value === null ? '' : textOf(value, quoteForOutput, '\n');
}

/** Text itself, or else compact JSON in ASCII. */
export function keyText(value: Json): string {
  return typeof value === 'string' ? value : textOf(value, quoteForKey, '');
}

function textOf(value: Json, quote: (text: string) => string, lineStart: string): string {
  if (isContainer(value)) ensureRoomToExpand(value, BYTES_PER_CHARACTER);
  return write(value, quote, lineStart);
}

/** @param lineStart What begins a line at this depth; empty for compact JSON. */
function write(value: Json, quote: (text: string) => string, lineStart: string): string {
  if (value instanceof JsonNumber) return value.text;
  if (typeof value === 'string') return quote(value);
  if (value === null || typeof value === 'boolean') return `${value}`;

  const inner = lineStart && `${lineStart}  `;
  const members =
    value instanceof JsonArray
      ? value.items.map((item) => write(item, quote, inner))
      : value.entries().map(([key, member]) => `${quote(key)}:${inner && ' '}${write(member, quote, inner)}`);
  const body = members.length === 0 ? '' : `${inner}${members.join(`,${inner}`)}${lineStart}`;
  return value instanceof JsonObject ? `{${body}}` : `[${body}]`;
}

function quoteForOutput(text: string): string {
  return `"${text.replace(ESCAPED_IN_OUTPUT, (char) => (char === '"' ? '\\"' : escape(char)))}"`;
}

function quoteForKey(text: string): string {
  return `"${text.replace(ESCAPED_IN_KEYS, escape)}"`;
}

function escape(char: string): string {
  if (char.length > 1) return escape(char[0]!) + escape(char[1]!);
  return SHORT_ESCAPES[char] ?? `\\u${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}
