import {
  type Json,
  toPlain,
  CellType,
  type Doubt,
  type Path,
  type Table,
  type TableStep,
} from '@dataflow-host/pipeline';
import type { FieldRule } from './field-rule';

export interface Check {
  readonly path: Path;
  readonly rule: FieldRule;
}

const [SPACE, DELETE] = [32, 127];

/** Finds the rows of a table that may fail, a column at a time. Undefined unless each path is one name. */
export function validateColumns(required: readonly Path[], checks: readonly Check[]): TableStep | undefined {
  const paths = [...required, ...checks.map(({ path }) => path)];
  if (paths.some(({ key }) => key === undefined) || checks.some(({ rule }) => !rule.accepts))
    return undefined;
  return (table) => {
    const slotOf = ({ key }: Path): number => table.shape.slotOf(key!);
    if (required.some((path) => slotOf(path) < 0)) return undefined;
    const doubts = [
      ...required.map((path) => findBlank(table, slotOf(path))),
      ...checks.flatMap(({ path, rule }) => (slotOf(path) < 0 ? [] : findRefused(table, slotOf(path), rule))),
    ];
    return { table, doubts };
  };
}

function findInValues(table: Table, slot: number, passes: (value: Json | undefined) => boolean): Doubt {
  return (from, to, doubt) => {
    for (let row = from; row < to; row++) if (!passes(table.valueAt(row, slot))) doubt(row);
  };
}

function findBlank(table: Table, slot: number): Doubt {
  if (table.written[slot]) return findInValues(table, slot, (value) => !absenceOf(value));
  const [cells, position] = [table.cells, table.positions[slot]!];
  const { bytes, bounds } = cells;
  return (from, to, doubt) => {
    for (let row = from; row < to; row++) {
      const place = cells.placeOf(row, position);
      const end = bounds[place + 1]!;
      let at = bounds[place]!;
      while (at < end && (bytes[at]! <= SPACE || bytes[at]! > DELETE)) at++;
      if (at === end && !cells.textAt(place)?.trim()) doubt(row);
    }
  };
}

function findRefused(table: Table, slot: number, rule: FieldRule): Doubt {
  const { cells, positions, types, written } = table;
  const accepts = rule.accepts!;
  const passes = (value: Json | undefined): boolean => value === undefined || accepts(toPlain(value));
  if (written[slot] || types[slot] === CellType.Text) return findInValues(table, slot, passes);
  return (from, to, doubt) => {
    const decimals = cells.decimalsOf(positions[slot]!);
    // A range that holds two numbers holds all between them.
    let [least, most] = [Infinity, -Infinity];
    for (let row = from; row < to; row++) {
      const value = decimals[row]!;
      if (value >= least && value <= most) continue;
      if (!(Number.isNaN(value) ? passes(table.valueAt(row, slot)) : accepts(value))) doubt(row);
      else if (rule.isRange) {
        if (value < least) least = value;
        if (value > most) most = value;
      }
    }
  };
}

export function absenceOf(value: Json | undefined): string | undefined {
  if (value === undefined) return 'missing';
  if (value === null) return 'null';
  return typeof value === 'string' && value.trim() === '' ? 'blank' : undefined;
}
