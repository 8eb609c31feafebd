import type { Json, Rows } from '@dataflow-host/pipeline';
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

/** Good records that follow each other, as rows of a table. */
export interface RowRun {
  /** That of the first. */
  readonly line: number;
  readonly rows: Rows;
  /** By row of the table. */
  readonly lines: readonly number[];
  /** That of one. */
  readonly size: number;
}

export type Entry = FileRecord | RowRun;

export function oneByOne(entries: readonly Entry[]): FileRecord[] {
  const records: FileRecord[] = [];
  for (const entry of entries) {
    if (!('rows' in entry)) records.push(entry);
    else {
      const { rows, lines, size } = entry;
      for (let row = rows.from; row < rows.to; row++)
        records.push({ line: lines[row]!, value: rows.table.recordAt(row), size });
    }
  }
  return records;
}

export function lastLineOf(entry: Entry): number {
  return 'rows' in entry ? entry.lines[entry.rows.to - 1]! : entry.line;
}

/** Turns the blocks of one file into records, in order. Throws `DataError` if the file cannot be read. */
export interface RecordReader {
  /** Whether it keeps back rows that only more of the file, or its end, can decide. */
  readonly isHolding: boolean;
  /** @param wholeFile Reads the file once more from its start, for what depends on all of it. */
  read(block: TextBlock, wholeFile: () => AsyncIterable<TextBlock>): Entry[] | Promise<Entry[]>;
}

export function faultyRecord(line: number, text: string, code: string, message: string): FileRecord {
  return { line, value: text, size: text.length, fault: { code, message } };
}
