import type { Json } from '@dataflow-host/pipeline';
import type { TextBlock } from './text-blocks';

export interface Fault {
  readonly code: string;
  readonly message: string;
}

/** A row or line of a file. */
export interface FileRecord {
  readonly line: number;
  /** With a fault, what the error record shows: mostly the row's text. */
  readonly value: Json;
  /** Roughly its length as JSON. */
  readonly size: number;
  readonly fault?: Fault;
}

/** Turns the blocks of one file into records, in order. Throws `DataError` if the file cannot be read. */
export interface RecordReader {
  /** Whether it keeps back rows that only more of the file, or its end, can decide. */
  readonly isHolding: boolean;
  /** @param wholeFile Reads the file once more from its start, for what depends on all of it. */
  read(block: TextBlock, wholeFile: () => AsyncIterable<TextBlock>): FileRecord[] | Promise<FileRecord[]>;
}

export function faultyRecord(line: number, text: string, code: string, message: string): FileRecord {
  return { line, value: text, size: text.length, fault: { code, message } };
}
