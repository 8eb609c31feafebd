import { hash } from 'node:crypto';
import { type DataContext, DataError, JsonNumber, type Path } from '@dataflow-host/pipeline';
import { keyText, notSet } from '../values';

const LONGEST_KEY = 200;

/** The key of a document. The number 7 and the text "7" are one key. */
export function keyAt(context: DataContext, path: Path): string {
  const value = context.read(path);
  if (value === undefined || value === null) throw notSet(path, value);
  const text = value instanceof JsonNumber ? value.text.replace(/\.0+$/, '') : keyText(value);
  if (text.trim() === '') throw new DataError('VALUE_NOT_SET', `The key at '${path.text}' is blank`);
  return storable(text);
}

/** Any text in a form that every store takes as a key: short, and without control characters. */
export function storable(text: string): string {
  return text.length > LONGEST_KEY ? digestKey(text) : JSON.stringify(text).slice(1, -1);
}

/** No short text collides with it, since JSON has no escape `\#`. */
export function digestKey(text: string): string {
  return `\\#${hash('sha256', text, 'base64url')}`;
}
