import { DataError, type Json, JsonObject, needed, Shape } from '@dataflow-host/pipeline';
import { UNDECODABLE, wrongEncoding } from '../text/encoding';
import { cellReader, type ColumnMapping } from './column-mapping';
import { positionOf } from './header';
import { findLayout, type Layout, type LayoutSettings } from './layout';
import { ColumnSurvey, NotationSurvey } from './notation-survey';
import { BROKEN_ROW, isBlank, type Row, RowSplitter } from './row-splitter';

const USUAL_DELIMITER = ';';

export interface MappingSettings extends LayoutSettings {
  readonly columnMappings: readonly ColumnMapping[];
}

/** One object for each row of a whole CSV text. Throws `DataError` at the first thing that it cannot read. */
export function mappedRows(text: string, settings: MappingSettings): JsonObject[] {
  const layout = layoutFor(text, settings);
  if (!layout) return [];
  const { header } = layout;
  // What looks like a row of units is a record as long as all is read as text.
  const isAllText = settings.columnMappings.every(({ dataType }) => dataType === 'String');
  const lastHeadLine = header && isAllText ? header.line : layout.lastHeadLine;
  const rows = new RowSplitter(layout.delimiter)
    .split(text, true)
    .filter((row) => row.line > lastHeadLine && !isBlank(row));
  for (const row of rows) check(row, header);

  const surveyed = settings.columnMappings.map((mapping) => {
    const { sourceIndex, sourceColumn, dataType } = mapping;
    if (rows.length > 0) needed(sourceIndex ?? sourceColumn, 'sourceColumn');
    const position = sourceIndex ?? (header && sourceColumn ? positionOf(sourceColumn, header) : -1);
    const survey = new ColumnSurvey(header?.cells[position] || `${sourceIndex}`);
    if (dataType === 'Double' || dataType === 'DateTime') {
      for (const { cells, line } of rows) survey.observe(cells[position]?.trim() ?? '', line);
    }
    return { mapping, position, survey };
  });
  if (rows.length === 0) return [];
  const file = new NotationSurvey(surveyed.map(({ survey }) => survey));
  const columns = surveyed.map((column) => ({
    ...column,
    reader: cellReader(column.mapping, column.survey, file),
  }));
  const keys = columns.map(({ mapping }) => needed(mapping.targetProperty, 'targetProperty'));
  const shape = new Set(keys).size === keys.length ? new Shape(keys) : undefined;

  return rows.map(({ cells, line }) => {
    const values = columns.map(({ position, reader, survey }): Json | undefined => {
      const cell = cells[position]?.trim();
      if (!cell) return undefined;
      if (cell.includes(UNDECODABLE))
        throw new DataError('WRONG_ENCODING', `Line ${line} ${wrongEncoding(settings.encoding)}`);
      const value = reader.read(cell);
      if (value !== undefined) return value;
      throw new DataError(
        'WRONG_TYPE',
        `Line ${line}, column '${survey.name}': '${cell.slice(0, 80)}' is not ${reader.expected}`,
      );
    });
    if (shape && values.every((value) => value !== undefined)) return JsonObject.ofShape(shape, values);
    return JsonObject.fromEntries(
      values.flatMap((value, i) => (value === undefined ? [] : [[keys[i]!, value] as const])),
    );
  });
}

function layoutFor(text: string, settings: MappingSettings): Layout | undefined {
  const { columnMappings, hasHeaderRow } = settings;
  const columns = columnMappings
    .filter(({ sourceIndex }) => sourceIndex === undefined)
    .flatMap(({ sourceColumn }) => sourceColumn ?? []);
  // Another delimiter is taken only where the names, or positions that the usual one cannot give, call for it.
  const isShown =
    (hasHeaderRow && columns.length > 0) ||
    (!text.includes(USUAL_DELIMITER) && columnMappings.some(({ sourceIndex = 0 }) => sourceIndex > 0));
  return findLayout(text, {
    ...settings,
    columns,
    delimiter: settings.delimiter ?? (isShown ? undefined : USUAL_DELIMITER),
  });
}

function check({ line, cells, isBroken }: Row, header?: Row): void {
  if (isBroken) throw new DataError('CSV_UNPARSABLE_ROW', `Line ${line} ${BROKEN_ROW}`);
  if (header && cells.slice(header.cells.length).some(Boolean)) {
    throw new DataError(
      'CSV_RAGGED_ROW',
      `Line ${line} has ${cells.length} cells, but the header has ${header.cells.length}`,
    );
  }
}
