import { type Json, Option, types } from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import {
  type Codec,
  codecs,
  type DateTime,
  optionalText,
  parseDouble,
  parseLenientDate,
  unlessBlank,
} from '../../values';
import { isoDate } from './cell-dates';
import { type DecimalMark, plainNumber } from './cell-forms';
import { compileDateFormat } from './date-format';
import type { ColumnSurvey, NotationSurvey } from './notation-survey';

interface DateFormat {
  readonly pattern: string;
  readonly parse: (text: string) => DateTime | undefined;
}

const dateFormat = types.scalarType({ kind: 'text' }, (pattern) => ({
  pattern,
  parse: compileDateFormat(pattern),
}));

const cultureMark = types.scalarType({ kind: 'text' }, (culture): DecimalMark => {
  const isKnown =
    /^[a-z]{2,3}(?:-\w+)*$/i.test(culture) && Intl.NumberFormat.supportedLocalesOf(culture).length > 0;
  if (!isKnown) throw new Error(`'${culture}' is not a culture such as en-US or de-AT`);
  return new Intl.NumberFormat(culture).format(0.5).includes(',') ? ',' : '.';
});

export class ColumnMapping {
  @Option(optionalText, 'The name in the header, in any letter case.', {
    needed: ({ sourceIndex }: ColumnMapping) => sourceIndex === undefined,
  })
  sourceColumn?: string;

  @Option(types.integer, 'The position, from 0. It wins over `sourceColumn`.')
  @Min(0)
  sourceIndex?: number;

  @Option(types.text, 'The key in each result.', { needed: true })
  targetProperty?: string;

  @Option(types.choice(['String', 'Int', 'Double', 'Boolean', 'DateTime']), 'What the cells are read as.')
  dataType: 'String' | 'Int' | 'Double' | 'Boolean' | 'DateTime' = 'String';

  @Option(
    unlessBlank(dateFormat),
    'A .NET pattern such as `dd.MM.yyyy HH:mm`. By default the dates show their order.',
  )
  dateFormat?: DateFormat;

  @Option(
    unlessBlank(cultureMark),
    'A culture such as `de-AT`. By default the numbers show their decimal mark.',
  )
  numberCulture?: DecimalMark;
}

export interface CellReader {
  /** Completes "… is not …". */
  readonly expected: string;
  read(cell: string): Json | undefined;
}

/** Throws `DataError` if the column is ambiguous and the mapping does not say how to read it. */
export function cellReader(mapping: ColumnMapping, column: ColumnSurvey, file: NotationSurvey): CellReader {
  switch (mapping.dataType) {
    case 'Double':
      return numberReader(mapping, column, file);
    case 'DateTime':
      return dateReader(mapping, column, file);
    case 'Boolean':
      return readerOf(codecs.Boolean, 'true, false, 1 or 0', (cell) =>
        cell === '1' || cell === '0' ? cell === '1' : codecs.Boolean.fromText(cell),
      );
    default: {
      const codec: Codec = codecs[mapping.dataType];
      return readerOf(codec, codec.expected, (cell) => codec.fromText(cell));
    }
  }
}

function numberReader(
  { numberCulture }: ColumnMapping,
  column: ColumnSurvey,
  file: NotationSurvey,
): CellReader {
  const mark =
    numberCulture ?? file.decimalMark(column, true, "Set 'numberCulture', such as en-US or de-AT") ?? '.';
  return readerOf(codecs.Double, `a number such as 1234${mark}5`, (cell) => {
    const plain = plainNumber(cell.replace(/(?<=^[+-]?)0+(?=\d+(?:$|[.,]))/, ''), mark);
    return plain === undefined && numberCulture === ',' ? undefined : parseDouble(plain ?? cell);
  });
}

function dateReader({ dateFormat }: ColumnMapping, column: ColumnSurvey, file: NotationSurvey): CellReader {
  if (dateFormat)
    return readerOf(codecs.DateTime, `a date in the format ${dateFormat.pattern}`, dateFormat.parse);
  const order = file.dateOrder(column, "Set 'dateFormat', such as dd/MM/yyyy HH:mm");
  return readerOf(codecs.DateTime, codecs.DateTime.expected, (cell) => {
    const date = isoDate(cell, order);
    return date === null ? undefined : parseLenientDate(date ?? cell);
  });
}

function readerOf<T>(codec: Codec<T>, expected: string, parse: (cell: string) => T | undefined): CellReader {
  return {
    expected,
    read(cell) {
      const value = parse(cell);
      return value === undefined ? undefined : codec.toJson(value);
    },
  };
}
