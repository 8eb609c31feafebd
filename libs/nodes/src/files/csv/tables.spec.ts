import 'reflect-metadata';
import {
  JsonArray,
  JsonObject,
  jsonLines,
  parseDocument,
  parseJson,
  stringifyJson,
  TableArray,
} from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { flatRecords, LEADING_RECORDS } from '../../../../../test/engine/flat-records';
import { loadPipeline, newRun } from '../../../../../test/engine/run-pipeline';
import { oneByOne } from '../text/file-record';
import { TextBlock } from '../text/text-blocks';
import { CsvReader } from './csv-reader';

const HEAD = 't;id;v;n\n' + '2026-03-04T10:00:00;T1;1.5;7\n'.repeat(3);
const CELLS = [
  '',
  'T1',
  ' T2 ',
  '"a;b"',
  '" "',
  '"x""y"',
  '"two\nlines"',
  '5" disk',
  'a\\b',
  '"C:\\x"""',
  '""""',
  '"a\tb"',
  'Łódź',
  'e\u0301',
  '\u00a0x',
  '風',
];
const NUMBERS = [
  '',
  '0',
  '-0',
  '0.00',
  '7',
  '-12.50',
  '100',
  '3.',
  '007',
  '0.00001',
  '1e3',
  '2,5',
  '-9999',
  'n/a',
  '3000000000',
  '0.1234567890123456',
];
const TIMES = ['2026-03-04T10:00:00', '2026-03-04', '14.03.2026 24:00', '31.02.2026', '', 'Total'];

const row = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.tuple(...[TIMES, CELLS, NUMBERS, NUMBERS].map((cells) => fc.constantFrom(...cells))),
  },
  fc.constantFrom([''], ['2026-03-04', 'short'], ['t', 'id', 'n', 'v'], ['2026-03-04', '"open', '1', '2']),
);
const rows = fc
  .tuple(fc.array(row, { maxLength: 25, size: 'max' }), fc.constantFrom('\n', '\r\n', '\r'))
  .map(([all, end]) => all.map((cells) => cells.join(';') + end).join(''));

/** The rows after the head. Only those of a later block are scanned, and those of the first are split. */
async function read(body: string, isScanned: boolean, head = HEAD) {
  const texts = isScanned ? [head, body] : [head, `2026-03-04;"\n`, `";1;2\n${body}`];
  const blocks = texts.map((text, i) => {
    const isLast = i === texts.length - 1;
    return new TextBlock(Buffer.from(text), isLast, isLast, Buffer.from(text));
  });
  const wholeFile = async function* () {
    yield* blocks;
  };
  const reader = new CsvReader({
    encoding: 'utf-8',
    skipRows: 0,
    nullValues: ['-9999'],
    dateOrder: 'DayFirst',
  });
  for (const block of blocks.slice(0, -1)) await reader.read(block, wholeFile);
  return reader.read(blocks.at(-1)!, wholeFile);
}

const textRows = fc
  .array(fc.array(fc.constantFrom(...CELLS, 'T', ' I_D', 'v', 'n', 'Total'), { minLength: 4, maxLength: 4 }))
  .map((all) => all.map((cells) => `${cells.join(';')}\n`).join(''));

it.each([
  ['with dates and numbers', HEAD, rows],
  ['of text alone', `t;id;v;n\n${'a;b;c;d\n'.repeat(3)}`, textRows],
])(
  'in a table %s, rows that are scanned in bytes are those that are split in text',
  async (_, head, bodies) => {
    const property = fc.asyncProperty(bodies, async (body) => {
      const [scanned, split] = [
        oneByOne(await read(`2026-03-04;"";1;2\n\n${body}`, true, head)),
        oneByOne(await read(body, false, head)),
      ];
      const shown = (records: typeof split) =>
        records.slice(1).map(({ line, value, fault }) => [line, stringifyJson(value), fault]);
      expect(shown(scanned)).toEqual(shown(split));
    });
    await fc.assert(property, { seed: 9, numRuns: 300 });
  },
);

let tables = 0;

async function outcome(pipeline, records: JsonArray) {
  const run = newRun();
  const result = (await pipeline.execute(JsonObject.of({ records }), run)).get('records') as JsonArray;
  if (result instanceof TableArray) tables++;
  return {
    text: stringifyJson(result),
    lines: Buffer.concat(jsonLines(result)).toString(),
    items: result.items.map(stringifyJson),
    rejected: run.records.rejected.map(({ record, message }) => [stringifyJson(record), message]),
    counts: pipeline.allNodes.map(({ counts }) => ({ ...counts })),
  };
}

const set = (key: string, value: string) =>
  `{ type: SetPrimitiveValue@1, value: ${value}, targetPath: $.${key} }`;
const ifLarge = (node: string) =>
  `{ type: If@1, path: $.v, valueType: Double, operator: GreaterThan, value: 5, transformations: [${node}] }`;

it.each([
  ['alone', []],
  ['and writes to some rows', [ifLarge(set('a', 'x')), set('b', 'y'), ifLarge(set('id', 'large'))]],
  [
    'and nodes that write within a match',
    [
      '{ type: Math@1, itemPath: $.v, value: 2, itemTargetPath: $.twice }',
      '{ type: Concat@1, parts: [{ valuePath: "$.*" }], concatSubPath: $.first }',
      '{ type: TransformString@1, operation: ToLower, sourcePath: $.id, targetPath: $.id }',
    ],
  ],
  ['and keys in another order', [ifLarge(set('a', 'x')), set('b', 'y'), set('a', 'z')]],
  [
    'and a look at the whole record',
    [set('a', 'x'), ifLarge('{ type: Project@1, fields: [{ path: $.t }] }'), set('c.d', 'y')],
  ],
])('nodes give for the rows of a table what they give for records: conversions %s', async (_, more) => {
  const convert = (type: string, from: string, to = from) =>
    `{ type: ConvertDataType@1, valueType: ${type}, path: $.${from}, targetPath: $.${to} }`;
  const yaml = `transformations:
    - { type: ProcessRecords@1, transformations: [${convert('Double', 'v')}, ${[convert('Int', 'n', 'count'), ...more].join()}] }
    - { type: ProcessRecords@1, transformations: [${[convert('Double', 'n', 'd'), ...more.slice(0, 1)].join()}] }
    - { type: Validate@1, required: [id], rules: { v: { minimum: 0 }, id: { maxLength: 4 }, count: { maximum: 50 }, d: { enum: [0, 100, null] } } }`;
  const [withTables, withRecords] = [await loadPipeline(yaml), await loadPipeline(yaml)];
  tables = 0;
  const property = fc.asyncProperty(rows, async (body) => {
    const entries = (await read(body.repeat(3), true)).filter((entry) => 'rows' in entry || !entry.fault);
    const array = new TableArray(entries.map((entry) => ('rows' in entry ? entry.rows : entry.value)));
    const records = JsonArray.of(oneByOne(entries).map(({ value }) => value));
    expect(await outcome(withTables, array)).toEqual(await outcome(withRecords, records));
  });
  await fc.assert(property, { seed: 9, numRuns: 80 });
  expect(tables).toBeGreaterThan(40);
});

it.each([
  '{ type: Validate@1, required: [id, v], rules: { v: { minimum: 0, maximum: 7 } } }',
  '{ type: Validate@1, rules: { v: { type: integer }, id: { minLength: 1 } } }',
  '{ type: Validate@1, rules: { v: { not: { type: boolean } } } }',
  '{ type: ProcessRecords@1, transformations: [{ type: ConvertDataType@1, valueType: Double, path: $.v, targetPath: $.v }] }',
  '{ type: ProcessRecords@1, transformations: [{ type: ConvertDataType@1, valueType: Int, path: $.v, targetPath: $.n }] }',
])('a table that was read from JSON gives what its records give: %s', async (node) => {
  const [withTables, withRecords] = await Promise.all(
    [0, 1].map(() => loadPipeline(`transformations: [${node}]`)),
  );
  tables = 0;
  const property = fc.asyncProperty(flatRecords, async (records) => {
    const text = `{"records":[${[...LEADING_RECORDS, ...records].join()}]}`;
    const recordsBy = (parse) => parse(text).get('records');
    fc.pre(isJson(text));
    expect(await outcome(withTables, recordsBy(parseDocument))).toEqual(
      await outcome(withRecords, recordsBy(parseJson)),
    );
  });
  await fc.assert(property, { seed: 9, numRuns: 60 });
  expect(tables).toBeGreaterThan(30);
});

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
