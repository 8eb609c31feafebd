import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';

const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

/** Compact JSON. What was only carried is copied from the text that it came in. */
export function stringifyJson(value: Json): string {
  if (typeof value === 'string') return NEEDS_ESCAPE.test(value) ? JSON.stringify(value) : `"${value}"`;
  if (value instanceof JsonNumber) return value.text;
  if (value instanceof JsonObject) return value.compactText ?? objectText(value);
  if (value instanceof JsonArray) return value.compactText ?? arrayText(value.items);
  return value === null ? 'null' : value ? 'true' : 'false';
}

function objectText({ shape, values }: JsonObject): string {
  if (values.length === 0) return '{}';
  const { labels } = shape;
  let text = '';
  for (let slot = 0; slot < values.length; slot++) text += labels[slot]! + stringifyJson(values[slot]!);
  return text + '}';
}

function arrayText(items: readonly Json[]): string {
  if (items.length === 0) return '[]';
  let text = '[' + stringifyJson(items[0]!);
  for (let i = 1; i < items.length; i++) text += ',' + stringifyJson(items[i]!);
  return text + ']';
}
