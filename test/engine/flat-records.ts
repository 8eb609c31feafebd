import fc from 'fast-check';

const USUAL = ['7', '-12.50', '0', '0.00001', '12345678901234567890', 'true', 'false', 'null'];
const TEXTS = ['"T1"', '""', '" "', '"Łódź"', '"a}b"', '"12.5"', 'null'];
const UNUSUAL = ['1e3', '"a\\"b"', '"\\u00e9"', '"\ud800"', '[1]', '{"a":1}', `"${'x'.repeat(1100)}"`];
const MALFORMED = ['01', '1.', '-', 'nul', 'falsy', '"open', '"\t"', '', '+1'];

const recordOf = ([id, v, gap]: string[]) => `{"id":${gap}${id},${gap}"v":${gap}${v}}`;
const record = (ids: string[], values: string[]) =>
  fc.tuple(...[ids, values, ['', '', '', ' ']].map((texts) => fc.constantFrom(...texts))).map(recordOf);

/** The JSON texts of records, most of which fit one table. A few differ, and now and then one is no JSON. */
export const flatRecords = fc.array(
  fc.oneof(
    { weight: 400, arbitrary: record(TEXTS, USUAL) },
    { weight: 8, arbitrary: record([...TEXTS, ...USUAL], [...TEXTS, ...UNUSUAL]) },
    {
      weight: 6,
      arbitrary: fc.constantFrom('{}', '{"v":1,"id":"a"}', '{"id":"a","v":1,"v":2}', '{"id":"a"}'),
    },
    { weight: 1, arbitrary: fc.oneof(record(TEXTS, MALFORMED), fc.constantFrom('7', '{"id":"a","v":1}x')) },
  ),
  { maxLength: 60, size: 'max' },
);

/** Enough of them before the others to make a table worth while. */
export const LEADING_RECORDS: string[] = new Array(250).fill('{"id":"T0","v":1.5}');
