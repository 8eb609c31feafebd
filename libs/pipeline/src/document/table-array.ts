import { ensureRoom } from '../heap';
import { Draft, DraftRow } from './draft';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { Rows, type Table, type TableStep } from './table';

export type Part = Rows | Json;

const BYTES_PER_VALUE = 64;

const lengthOf = (part: Part): number => (part instanceof Rows ? part.length : 1);

/** An array of records, most of which are still rows of tables. Each becomes an object only if someone asks. */
export class TableArray extends JsonArray {
  /** The index of each part's first record, and then the length. */
  private readonly starts = [0];

  constructor(readonly parts: readonly Part[]) {
    super(undefined);
    for (const part of parts) this.starts.push(this.length + lengthOf(part));
  }

  override get length(): number {
    return this.starts[this.starts.length - 1]!;
  }

  override at(index: number): Json | undefined {
    if (this.knownItems || index < 0 || index >= this.length) return super.at(index);
    const number = this.partAt(index);
    const part = this.parts[number]!;
    return part instanceof Rows ? part.table.recordAt(part.from + index - this.starts[number]!) : part;
  }

  /** The same records in drafts, for `draftRowAt`. */
  drafted(): TableArray {
    const drafts = new Map(
      [...this.spans()].map(([table, { from, to }]) => [table, new Draft(table, from, to)]),
    );
    return new TableArray(
      this.parts.map((part) =>
        part instanceof Rows ? new Rows(drafts.get(part.table)!, part.from, part.to) : part,
      ),
    );
  }

  /** @param index That of a row, in an array from `drafted`. */
  draftRowAt(index: number): DraftRow {
    const number = this.partAt(index);
    const { table, from } = this.parts[number] as Rows;
    return new DraftRow(table as Draft, from + index - this.starts[number]!);
  }

  override without(indexes: readonly number[]): JsonArray {
    return indexes.length === 0 ? this : this.edited(indexes, () => undefined);
  }

  /** @param indexes Ascending. Each is replaced with what `change` gives for it, or left out for undefined. */
  edited(indexes: readonly number[], change: (index: number) => Json | undefined): TableArray {
    const parts: Part[] = [];
    let next = 0;
    this.parts.forEach((part, number) => {
      const [start, end] = [this.starts[number]!, this.starts[number + 1]!];
      let kept = start;
      for (; next < indexes.length && indexes[next]! < end; next++) {
        const index = indexes[next]!;
        if (index > kept) parts.push((part as Rows).slice(kept - start, index - start));
        const record = change(index);
        if (record !== undefined) parts.push(record);
        kept = index + 1;
      }
      if (kept < end) parts.push(kept === start ? part : (part as Rows).slice(kept - start));
    });
    return new TableArray(parts);
  }

  /** The array after `step`, and the ascending indexes at which it does not hold. Undefined if `step` cannot. */
  through(step: TableStep): { readonly array: TableArray; readonly doubtful: number[] } | undefined {
    const results = new Map<Table, { table: Table; from: number; isDoubtful: Uint8Array }>();
    for (const [table, { from, to }] of this.spans()) {
      const result = step(table);
      if (!result) return undefined;
      const isDoubtful = new Uint8Array(to - from);
      for (const check of result.doubts) check(from, to, (row) => (isDoubtful[row - from] = 1));
      results.set(table, { table: result.table, from, isDoubtful });
    }
    const doubtful: number[] = [];
    const parts = this.parts.map((part, number) => {
      const start = this.starts[number]!;
      if (!(part instanceof Rows)) {
        doubtful.push(start);
        return part;
      }
      const { table, from, isDoubtful } = results.get(part.table)!;
      for (let row = part.from; row < part.to; row++)
        if (isDoubtful[row - from]) doubtful.push(start + row - part.from);
      return table === part.table ? part : new Rows(table, part.from, part.to);
    });
    return { array: new TableArray(parts), doubtful };
  }

  /** Of each table, the rows from the first to the last that the array holds. */
  private spans(): Map<Table, { from: number; to: number }> {
    const spans = new Map<Table, { from: number; to: number }>();
    for (const part of this.parts) {
      if (!(part instanceof Rows)) continue;
      const span = spans.get(part.table);
      if (span) span.to = part.to;
      else spans.set(part.table, { from: part.from, to: part.to });
    }
    return spans;
  }

  private partAt(index: number): number {
    let low = 0;
    for (let high = this.parts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle]! <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  protected override read(): readonly Json[] {
    for (const [{ shape }, { from, to }] of this.spans())
      ensureRoom((to - from) * (shape.keys.length + 2) * BYTES_PER_VALUE);
    const items = new Array<Json>(this.length);
    let index = 0;
    for (const part of this.parts) {
      if (!(part instanceof Rows)) items[index++] = part;
      else for (let row = part.from; row < part.to; row++) items[index++] = part.table.recordAt(row);
    }
    return items;
  }
}

export function partsOf(array: JsonArray): readonly Part[] {
  return array instanceof TableArray ? array.parts : array.items;
}
