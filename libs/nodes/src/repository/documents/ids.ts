import { hash, randomInt } from 'node:crypto';
import { canonicalCkId } from '@dataflow-host/octomesh';
import type { Codec } from '../../values';

const COUNTER_SIZE = 2 ** 40;
const UNCHECKED_DIGITS = 18;
let counter = randomInt(COUNTER_SIZE);

function textCodec(expected: string, read: (text: string) => string | undefined): Codec<string> {
  const itself = (text: string): string => text;
  return {
    expected,
    fromJson: (value) => (typeof value === 'string' ? read(value) : undefined),
    fromText: read,
    toJson: itself,
    key: itself,
  };
}

/** An entity's id. Empty text and all zeros mean "none", and read as empty text. */
export const rtIdCodec = textCodec('an id of 24 hex digits', (text) => {
  if (/^(?:0{24})?$/.test(text)) return '';
  return /^[\da-f]{24}$/i.test(text) ? text.toLowerCase() : undefined;
});

/** The id of a type, a record or a role. */
export const ckIdCodec = textCodec('a name with its model, such as Farm/Pump', (text) =>
  /^[^/\s]+\/[^/\s]+$/.test(text) ? canonicalCkId(text) : undefined,
);

/**
 * An id for an entity that is yet to be stored, where the repository will pick the real one. It has the form of
 * MongoDB's ids, and ends in a checksum by which every host knows it for one of these.
 */
export function provisionalId(): string {
  counter = (counter + 1) % COUNTER_SIZE;
  const start =
    Math.floor(Date.now() / 1000)
      .toString(16)
      .padStart(8, '0') + counter.toString(16).padStart(10, '0');
  return start + checksumOf(start);
}

export function isProvisional(id: string): boolean {
  return id.slice(UNCHECKED_DIGITS) === checksumOf(id.slice(0, UNCHECKED_DIGITS));
}

function checksumOf(start: string): string {
  return hash('sha256', start).slice(0, 24 - UNCHECKED_DIGITS);
}
