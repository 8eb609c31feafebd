import {
  type Json,
  toPlain,
  CellType,
  type Doubt,
  NULL_CELL,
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
      ...checks.flatMap(({ path, rule }) =>
        slotOf(path) < 0 ? [] : findRefused(table, slotOf(path), rule.accepts!),
      ),
    ];
    return { table, doubts };
  };
}

/** For a column that nodes have written to. */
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

function findRefused(table: Table, slot: number, accepts: (value: unknown) => boolean): Doubt {
  const { cells, positions, types, written } = table;
  if (written[slot])
    return findInValues(table, slot, (value) => value === undefined || accepts(toPlain(value)));
  const [position, isText] = [positions[slot]!, types[slot] === CellType.Text];
  return (from, to, doubt) => {
    for (let row = from; row < to; row++) {
      const place = cells.placeOf(row, position);
      const isNumber = !isText && cells.bounds[place] !== NULL_CELL;
      if (!accepts(isNumber ? cells.decimalAt(place) : cells.textAt(place))) doubt(row);
    }
  };
}

export function absenceOf(value: Json | undefined): string | undefined {
  if (value === undefined) return 'missing';
  if (value === null) return 'null';
  return typeof value === 'string' && value.trim() === '' ? 'blank' : undefined;
}
