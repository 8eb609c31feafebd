import { type Json, JsonArray, type Part, TableArray } from '@dataflow-host/pipeline';
import { LARGEST_BATCH_BYTES } from '../../connector';
import type { FileRecord, RowRun } from '../text/file-record';

/** The records of one run, as they are gathered. */
export class Batch {
  /** Of the good records. */
  readonly lines: number[] = [];
  readonly faulty: FileRecord[] = [];
  /** Roughly the length as JSON. */
  size = 0;
  firstLine = 0;
  lastLine = 0;
  private readonly parts: Part[] = [];
  private hasRows = false;

  get count(): number {
    return this.lines.length + this.faulty.length;
  }

  get records(): JsonArray {
    return this.hasRows ? new TableArray(this.parts) : JsonArray.of(this.parts as Json[]);
  }

  add(record: FileRecord): void {
    if (record.fault) this.faulty.push(record);
    else {
      this.parts.push(record.value);
      this.lines.push(record.line);
    }
    this.note(record.line, record.line, record.size);
  }

  /** Adds rows from `start` on until it is full, and at least one. Gives their number. */
  addRows({ rows, lines, size }: RowRun, start: number, batchSize: number): number {
    const room = Math.min(batchSize - this.count, Math.ceil((LARGEST_BATCH_BYTES - this.size) / size));
    const part = rows.slice(start, Math.min(rows.length, start + Math.max(room, 1)));
    this.parts.push(part);
    this.hasRows = true;
    for (let row = part.from; row < part.to; row++) this.lines.push(lines[row]!);
    this.note(lines[part.from]!, lines[part.to - 1]!, part.length * size);
    return part.length;
  }

  private note(firstLine: number, lastLine: number, size: number): void {
    this.firstLine ||= firstLine;
    this.lastLine = lastLine;
    this.size += size;
  }
}
