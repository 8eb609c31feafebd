import {
  type Cells,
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
      ...required.map((path) => findBlank(table.cells, table.positions[slotOf(path)]!)),
      ...checks.flatMap(({ path, rule }) =>
        slotOf(path) < 0 ? [] : findRefused(table, slotOf(path), rule.accepts!),
      ),
    ];
    return { table, doubts };
  };
}

function findBlank(cells: Cells, position: number): Doubt {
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

function findRefused(
  { cells, positions, types }: Table,
  slot: number,
  accepts: (value: unknown) => boolean,
): Doubt {
  const [position, isText] = [positions[slot]!, types[slot] === CellType.Text];
  return (from, to, doubt) => {
    for (let row = from; row < to; row++) {
      const place = cells.placeOf(row, position);
      const isNumber = !isText && cells.bounds[place] !== NULL_CELL;
      if (!accepts(isNumber ? cells.decimalAt(place) : cells.textAt(place))) doubt(row);
    }
  };
}
