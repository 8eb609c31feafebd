import fc from 'fast-check';
import { loadPipeline, runPipeline } from '../../../../test/engine/run-pipeline';
import { compileDatePattern, DateTime } from '../values';
import { compileDateFormat } from './csv/date-format';

const yamlFor = (options: object) =>
  JSON.stringify({ transformations: [{ type: 'ImportFromCsv@1', ...options }] });
const importCsv = (csv: string, columnMappings: object[], options = {}) =>
  runPipeline(
    yamlFor({ columnMappings, ...options }),
    JSON.stringify({ files: [{ data: Buffer.from(csv).toString('base64') }] }),
  );
const v = (more = {}) => ({ sourceColumn: 'v', targetProperty: 'v', ...more });
const [double, date] = [{ dataType: 'Double' }, { dataType: 'DateTime' }];

it.each([
  ['Report\n\nid, V \nT1,1.5', double, '[{"v":1.5}]'],
  ['id;v\nT1;1,5\nT2;1.234', double, '[{"v":1.5},{"v":1234.0}]'],
  ['v\n1,5\n007,25', double, '[{"v":1.5},{"v":7.25}]'],
  ['v\n1.234', double, '[{"v":1.234}]'],
  ['v\n1,234', { ...double, numberCulture: 'en-US' }, '[{"v":1234.0}]'],
  ['v\n1 234,5', { ...double, numberCulture: 'fr-FR' }, '[{"v":1234.5}]'],
  ['id;v\n;kW\nT1;2\nT2;3', double, '[{"v":2.0},{"v":3.0}]'],
  ['v\n03/04/2026\n13/04/2026', date, '[{"v":"2026-04-03T00:00:00"},{"v":"2026-04-13T00:00:00"}]'],
  ['v\n3 Apr 26 1:05 PM', { ...date, dateFormat: 'dd MMM yy hh:mm tt' }, '[{"v":"2026-04-03T13:05:00"}]'],
  ['id;v\nT1\nT2;\nT3;" x ";', {}, '[{},{},{"v":"x"}]'],
  ['v\nDoe, Jo', {}, '[{"v":"Doe, Jo"}]'],
])('reads %j as %j', async (csv, mapping, expected) => {
  expect(await importCsv(csv, [v(mapping)])).toBe(expected);
});

it('finds the delimiter for positions too', async () => {
  expect(await importCsv('a,b\n1,2', [{ sourceIndex: 1, targetProperty: 'b' }])).toBe('[{"b":"2"}]');
});

it.each([
  [
    'v\n1,234',
    double,
    "Line 2, column 'v': '1,234' could have a decimal mark or a thousands mark. Set 'numberCulture'",
  ],
  [
    'v\n1.5',
    { ...double, numberCulture: 'de-AT' },
    "Line 2, column 'v': '1.5' is not a number such as 1234,5",
  ],
  ['v\n03/04/2026', date, "Set 'dateFormat'"],
  ['v\n31.04.2026', { ...date, dateFormat: 'dd.MM.yyyy' }, 'is not a date in the format dd.MM.yyyy'],
  ['a;b\n1;2', {}, "The header lacks the column 'v'"],
  ['id;v\n1;2;3', {}, 'Line 2 has 3 cells, but the header has 2'],
  ['id;v\n1;"2', {}, 'Line 2 has a quote that is not closed'],
])('fails on %j as %j', async (csv, mapping, message) => {
  await expect(importCsv(csv, [v(mapping)])).rejects.toThrow(message);
});

it.each([
  [{ encoding: 'klingon' }, 'not a known encoding'],
  [{ columnMappings: [v({ numberCulture: 'xx-YY' })] }, 'not a culture'],
  [{ columnMappings: [v({ dateFormat: 'dd.mm.yyyy HH:mm' })] }, 'MM is the month'],
])('does not load with %j', async (options, message) => {
  await expect(loadPipeline(yamlFor(options))).rejects.toThrow(message);
});

it('reads back whatever a date pattern writes', () => {
  const patterns = fc.constantFrom(
    'yyyyMMddHHmmss',
    'd.M.yyyy H:m:s',
    "dddd, d MMMM yyyy 'at' hh:mm:ss tt",
    'yyyy-MM-ddTHH:mm:ss.FFFK',
  );
  const property = fc.property(patterns, fc.integer({ min: 0, max: 2 ** 32 }), (pattern, seconds) => {
    const written = DateTime.fromUnixMilliseconds(seconds * 1000)!;
    expect(compileDateFormat(pattern)(compileDatePattern(pattern)(written))?.compare(written)).toBe(0);
  });
  fc.assert(property, { seed: 4 });
});
