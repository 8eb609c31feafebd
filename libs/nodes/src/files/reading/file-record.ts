import type { Json } from '@dataflow-host/pipeline';

/** A row or line of a file. */
export interface FileRecord {
  readonly line: number;
  /** With a fault, the row's text. */
  readonly value: Json;
  /** Roughly its length as JSON. */
  readonly size: number;
  readonly fault?: { readonly code: string; readonly message: string };
}

/** Reads a file from its start, as often as it is called. */
export type OpenFile = () => AsyncIterable<Buffer>;

export function faultyRecord(line: number, text: string, code: string, message: string): FileRecord {
  return { line, value: text, size: text.length, fault: { code, message } };
}
