import { CellType, NULL_CELL, type Path, type TableStep, type WriteSettings } from '@dataflow-host/pipeline';

/** No `Int` with more characters is sure to be in range. */
const LONGEST_INT = 9;
const DOT = 46;

/**
 * Converts a column to numbers without touching a cell: for a plain decimal, the number is the text.
 * Any other cell is left to the node. Undefined unless the node reads one field and overwrites one.
 * @param keepsNull Whether null converts to null.
 */
export function convertColumn(
  options: WriteSettings & { readonly path: Path; readonly valueType?: string },
  keepsNull: boolean,
): TableStep | undefined {
  const { path, targetPath, valueType, documentMode, targetValueWriteMode, targetValueKind } = options;
  const overwrites =
    documentMode === 'Extend' && targetValueWriteMode === 'Overwrite' && targetValueKind === 'Simple';
  const [key, targetKey] = [path.key, targetPath.key];
  const isDouble = valueType === 'Double';
  if (!overwrites || key === undefined || targetKey === undefined) return undefined;
  if (!isDouble && valueType !== 'Int' && valueType !== 'Int64') return undefined;

  return (table) => {
    const slot = table.shape.slotOf(key);
    if (slot < 0 || table.types[slot] === CellType.Double) return undefined;
    const { cells } = table;
    const { bytes, bounds } = cells;
    const position = table.positions[slot]!;

    const isInteger = (place: number, value: number): boolean => {
      const [start, end] = [bounds[place]!, bounds[place + 1]!];
      for (let at = start; at < end; at++) if (bytes[at] === DOT) return false;
      return !Object.is(value, -0) && (valueType === 'Int64' || end - start <= LONGEST_INT);
    };
    const check = (from: number, to: number, doubt: (row: number) => void): void => {
      const decimals = cells.decimalsOf(position);
      for (let row = from; row < to; row++) {
        const place = cells.placeOf(row, position);
        const value = decimals[row]!;
        const isSure = Number.isNaN(value)
          ? keepsNull && bounds[place] === NULL_CELL
          : isDouble || isInteger(place, value);
        if (!isSure) doubt(row);
      }
    };
    const converted = table.with(targetKey, slot, isDouble ? CellType.Double : CellType.Literal);
    return converted && { table: converted, doubts: [check] };
  };
}
