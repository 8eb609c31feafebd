import type { Json } from './json';
import { JsonObject, LARGEST_COPIED } from './json-object';
import { CellType, NO_CELL, Table, type Written } from './table';

/** A table while nodes work on its rows, one by one. What they write goes beside the cells, and no record is made. */
export class Draft extends Table {
  /** The columns of `written` that no other table shares. */
  private readonly own: (Written | undefined)[] = [];

  /** It takes the rows of `table` from `from` up to `to`. */
  constructor(
    table: Table,
    from: number,
    private readonly to: number,
  ) {
    const firstRow = table.written.some(Boolean) ? table.firstRow : from;
    super(table.cells, table.shape, [...table.positions], [...table.types], [...table.written], firstRow);
  }

  /** False if the row would have its keys in another order than the table. */
  write(row: number, key: string, value: Json): boolean {
    let slot = this.shape.slotOf(key);
    if (slot < 0) {
      if (this.positions.length >= LARGEST_COPIED) return false;
      this.shape = this.shape.toggled(key);
      slot = this.positions.push(NO_CELL) - 1;
      this.types.push(CellType.Text);
      this.written.push(undefined);
    } else if (!this.has(row, slot)) {
      for (let later = slot + 1; later < this.positions.length; later++)
        if (this.has(row, later)) return false;
    }
    const column =
      (this.own[slot] ??=
      this.written[slot] =
        this.written[slot]?.slice() ?? new Array<Json | undefined>(this.to - this.firstRow));
    column[row - this.firstRow] = value;
    return true;
  }

  private has(row: number, slot: number): boolean {
    return this.positions[slot] !== NO_CELL || this.writtenAt(row, slot) !== undefined;
  }
}

/** A row of a draft as a document. It becomes an ordinary object if a node asks for all its members. */
export class DraftRow extends JsonObject {
  private isRead = false;

  constructor(
    private readonly draft: Draft,
    private readonly row: number,
  ) {
    super(undefined, undefined);
  }

  override get(key: string): Json | undefined {
    const slot = this.draft.shape.slotOf(key);
    return slot < 0 ? undefined : this.draft.valueAt(this.row, slot);
  }

  override amend(key: string, value: Json): JsonObject {
    return !this.isRead && this.draft.write(this.row, key, value) ? this : this.with(key, value);
  }

  protected override readMembers(): JsonObject {
    this.isRead = true;
    return this.draft.recordAt(this.row);
  }
}
